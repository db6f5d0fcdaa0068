"""What differs between a board and a head, as one record for each."""

from collections.abc import Callable
from dataclasses import dataclass

from .judging import Judged, board_channels, head_channels, judge_board, judge_head
from .types import Array, SwaySignal

# In log loss, on a board.
MOST_DRIFT = 0.5
SIDEWAYS_MARGIN = 2.5  # sideways sway depends on where the feet are, so by itself it counts only if very large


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
        excess: Takes a window's sideways and forward rise in log loss, and the ride's allowance, to what counts.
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
    excess: Callable[[float, float, float], float]


def _board_excess(sideways: float, forward: float, allowance: float) -> float:
    # Vision steadies people forward and back, while restlessness and fatigue show on both axes.
    drift = min(sideways / 3, MOST_DRIFT)
    return max(forward - (max(allowance, drift) if allowance else drift), sideways - SIDEWAYS_MARGIN)


def _head_excess(sideways: float, forward: float, allowance: float) -> float:
    return (sideways + forward) / 2 - allowance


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
    excess=_board_excess,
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
    excess=_head_excess,
)
SENSORS: dict[SwaySignal, Sensor] = {sensor.signal: sensor for sensor in (BOARD, HEAD)}
