"""From each window's excess loss to a score, and from the score to a level."""

from dataclasses import dataclass, field
from typing import Literal

from .types import HOP_S, Level

Sensitivity = Literal["low", "default", "high"]

THRESHOLD = 1.0
THRESHOLDS: dict[Sensitivity, float] = {"low": 1.5, "default": THRESHOLD, "high": 0.7}
HIGHEST_SCORE = 3.0  # so that a long episode does not take minutes to clear
ELEVATED = 0.6  # of the threshold
MEMORY_S = 60.0
SUSTAINED_S = 3.0  # longer than one jolt stays in view of the rolling window
NOW_S, LATELY_S = 1.5, 10.0

# All in log loss.
SLACK = 0.3  # drift between normal recordings
CLIP = 0.4  # the most that a burst counts for; a calm spell counts for three times as much against
LARGE = 1.0  # a sustained change above this lifts the clip


@dataclass
class Evidence:
    """A leaky, clipped CUSUM. The clip lifts for a change that lasts, so large ones are caught quickly."""

    score: float = 0.0
    recent: list[float] = field(default_factory=lambda: [0.0] * round(SUSTAINED_S / HOP_S))

    def add(self, excess: float, unit: float) -> float:
        """Take one window's excess and return the score, in which `unit` of evidence is 1."""
        change = excess - SLACK
        del self.recent[0]
        self.recent.append(change)
        rate = max(-3 * CLIP, min(change, CLIP))
        if change > LARGE:
            rate += 3 * max(0.0, min(self.recent) - LARGE)
        self.score = min(HIGHEST_SCORE, max(0.0, self.score + HOP_S * (rate / unit - self.score / MEMORY_S)))
        return self.score


@dataclass
class Pardon:
    """The sway that a wearer has said they feel fine with.

    Attributes:
        excess: How much does not count.
        now, lately: The running mean of the excess, over a short and a long memory.
    """

    excess: float = 0.0
    now: float = 0.0
    lately: float = 0.0

    @property
    def excuses(self) -> bool:
        """Whether the recent sway would count without it."""
        return self.excess > 0 and self.lately > SLACK

    def grant(self) -> None:
        """Pardon the recent sway: it may have only just begun, or have lulled while the wearer answered."""
        self.excess = max(0.0, self.now, self.lately)

    def apply(self, excess: float) -> float:
        """Take one window's excess, and return the part that counts."""
        self.now += (excess - self.now) * HOP_S / NOW_S
        self.lately += (excess - self.lately) * HOP_S / LATELY_S
        return excess - self.excess


def next_level(level: Level, score: float, threshold: float) -> Level:
    """The level after this score. Each ends below where it began, so that it does not flicker."""
    if score > threshold * (0.7 if level == "alert" else 1):
        return "alert"
    return "elevated" if score > threshold * (ELEVATED if level == "normal" else 0.5) else "normal"
