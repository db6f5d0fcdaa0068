"""What differs between a board and a head, as one record for each."""

from dataclasses import dataclass

from .types import SwaySignal


@dataclass(frozen=True)
class Sensor:
    """One way of seeing a wearer's sway. Their *body* is their weight in kg, or their head's height in mm.

    Attributes:
        worn: Whether it is the headset itself, which sees nobody while it is off.
        same_body: After an absence, a body that differs by more is another person.
        other_body: With no absence, a body that differs by more is not the one that was calibrated.
        seated: The bodies of people who sit, if it can tell.
        shortest_s: The least that a baseline may end early with, or None if it must be whole.
        setting: The name of the setting that has the length of its calibration.
    """

    signal: SwaySignal
    worn: bool
    same_body: float
    other_body: float
    seated: tuple[float, float] | None
    shortest_s: float | None
    setting: str


BOARD = Sensor(
    "board", worn=False, same_body=2.5, other_body=8.0, seated=None, shortest_s=None, setting="calibration_s"
)
HEAD = Sensor(
    "head",
    worn=True,
    same_body=60.0,
    other_body=250.0,
    seated=(600.0, 1350.0),  # a lower head means that the tracking origin is not on the floor
    shortest_s=20.0,
    setting="head_calibration_s",
)
SENSORS: dict[SwaySignal, Sensor] = {sensor.signal: sensor for sensor in (BOARD, HEAD)}
