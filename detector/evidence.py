"""From each window's excess loss to a score, and from the score to a level."""

from collections import deque
from typing import Literal

from .types import HOP_S, Level

Sensitivity = Literal["low", "default", "high"]

THRESHOLD = 1.0
THRESHOLDS: dict[Sensitivity, float] = {"low": 1.5, "default": THRESHOLD, "high": 0.7}
HIGHEST_SCORE = 3.0  # so that a long episode does not take minutes to clear
ELEVATED = 0.6  # of the threshold
MEMORY_S = 60.0
SUSTAINED_S = 3.0  # longer than one jolt stays in view of the rolling window

# All in log loss.
SLACK = 0.3  # drift between normal recordings
CLIP = 0.4  # the most that a burst counts for; a calm spell counts for three times as much against
LARGE = 1.0  # a sustained change above this lifts the clip


class Evidence:
    """A leaky, clipped CUSUM. The clip lifts for a change that lasts, so large ones are caught quickly."""

    def __init__(self, unit: float) -> None:
        self._unit = unit
        count = round(SUSTAINED_S / HOP_S)
        self._recent = deque([0.0] * count, maxlen=count)
        self.score = 0.0

    def add(self, excess: float) -> float:
        """Take one window's excess and return the score."""
        change = excess - SLACK
        self._recent.append(change)
        rate = max(-3 * CLIP, min(change, CLIP)) + 3 * max(0.0, min(self._recent) - LARGE)
        self.score += HOP_S * (rate / self._unit - self.score / MEMORY_S)
        self.score = min(HIGHEST_SCORE, max(0.0, self.score))
        return self.score


def next_level(level: Level, score: float, threshold: float) -> Level:
    """The level after this score. Each ends below where it began, so that it does not flicker."""
    if score > threshold * (0.7 if level == "alert" else 1):
        return "alert"
    return "elevated" if score > threshold * (ELEVATED if level == "normal" else 0.5) else "normal"
