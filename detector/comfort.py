"""The comfort command: how far the game should ease the ride."""

from dataclasses import dataclass

from .evidence import ELEVATED
from .types import HOLD_S

FULL = 1.3  # of the threshold
TIGHTEN_S = 6.0  # the least time from full speed to the floor, since a jolt is itself sickening
RELAX_S = 30.0
NARROWEST = 0.6


@dataclass(frozen=True)
class Comfort:
    """Speed and turn rate as factors up to 1, and a vignette from 0 (none) to 1."""

    speed: float = 1.0
    turn: float = 1.0
    vignette: float = 0.0


class Controller:
    """Slows the ride smoothly as evidence builds, and gives the speed back slowly."""

    def __init__(self, *, floor: float = 0.4) -> None:
        self.floor = floor
        self._easing = 0.0
        self.doubt_s = 0.0

    @property
    def comfort(self) -> Comfort:
        """The command now."""
        factor = 1 - (1 - self.floor) * self._easing
        return Comfort(factor, factor, NARROWEST * self._easing)

    def step(self, elapsed_s: float, pressure: float | None) -> None:
        """Advance. `pressure` is score over threshold, or None with no evidence: then hold, and later let go."""
        self.doubt_s = self.doubt_s + elapsed_s if pressure is None else 0.0
        if pressure is None:
            elapsed_s = min(elapsed_s, max(0.0, self.doubt_s - HOLD_S))
        target = min(1.0, max(0.0, ((pressure or 0.0) - ELEVATED) / (FULL - ELEVATED)))
        self._easing += max(-elapsed_s / RELAX_S, min(elapsed_s / TIGHTEN_S, target - self._easing))
