"""What differs between a board and a head, as one record for each."""

from collections.abc import Callable
from dataclasses import dataclass

from .judging import Judged, board_channels, head_channels, judge_board, judge_head
from .types import Array, SwaySignal


@dataclass(frozen=True, eq=False)
class Sensor:
    """One way of seeing a wearer's sway. Their *body* is their weight in kg, or their head's height in mm.

    Attributes:
        worn: Whether it is the headset itself, which sees nobody while it is off.
        same_body: After an absence, a body that differs by more is another person.
        other_body: With no absence, a body that differs by more is not the one that was calibrated.
        seated: The bodies of people who sit, if it can tell.
        shortest_s: The least that a baseline may end early with, or None if it must be whole.
        setting: The name of the setting that has the length of its calibration.
        channels: Takes its rows to what is resampled.
        judge: Takes spans of those channels to sway, or to the reason why they are not usable.
        cutoffs_hz: The low-pass for a clean sensor, and for a noisy one.
        restless_mm_s: A baseline must sway, but no faster than this. None if its wearer need not stand still.
        sideways_margin: How much further than forward sway a sideways change must go to count. None: both alike.
        shrinkage: How far a wearer's usual level is drawn to the population's.
        false_alerts: The share of other people's normal recordings that pass a score of 1.
    """

    signal: SwaySignal
    worn: bool
    same_body: float
    other_body: float
    seated: tuple[float, float] | None
    shortest_s: float | None
    setting: str
    channels: Callable[[Array], Array]
    judge: Callable[[Array], Judged]
    cutoffs_hz: tuple[float, float]
    restless_mm_s: float | None
    sideways_margin: float | None
    shrinkage: float
    false_alerts: float


BOARD = Sensor(
    "board",
    worn=False,
    same_body=2.5,
    other_body=8.0,
    seated=None,
    shortest_s=None,
    setting="calibration_s",
    channels=board_channels,
    judge=judge_board,
    cutoffs_hz=(6.0, 2.5),  # fast sway carries the subtle changes, but on a cheap board it drowns in noise
    restless_mm_s=35.0,
    sideways_margin=1.0,  # vision steadies people mostly forward and back, and sideways sway is noisier
    shrinkage=0.0,
    false_alerts=0.015,
)
HEAD = Sensor(
    "head",
    worn=True,
    same_body=60.0,
    other_body=250.0,
    seated=(600.0, 1350.0),  # a lower head means that the tracking origin is not on the floor
    shortest_s=20.0,
    setting="head_calibration_s",
    channels=head_channels,
    judge=judge_head,
    cutoffs_hz=(4.0, 4.0),
    restless_mm_s=None,
    sideways_margin=None,
    shrinkage=0.5,  # still moments are few and vary between visits, so the population is an equal witness
    false_alerts=0.0,  # the visits are so few that none may
)
SENSORS: dict[SwaySignal, Sensor] = {sensor.signal: sensor for sensor in (BOARD, HEAD)}
