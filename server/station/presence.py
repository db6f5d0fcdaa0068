"""Telling one wearer from the next, so that nobody is scored against another person's baseline."""

import math

from sealegs.detector.sensors import SENSORS
from sealegs.detector.types import HOP_S, SPAN_S, SwaySignal
from sealegs.detector.windows import ABSENT, Pause

VOUCHED_S = 60.0  # some runtimes say that the headset is on even while it changes heads
CHANGED_S = 10.0  # another weight or height for this long is another person or posture, not a crouch


class Presence:
    """Watches a session's windows for a newcomer.

    Attributes:
        body: The wearer's weight in kg or head height in mm, once seen.
        lifted: Whether the headset has been off since the wearer was last seen.
    """

    def __init__(self, signal: SwaySignal) -> None:
        self._sensor = SENSORS[signal]
        self._seen: tuple[float, float] | None = None
        self._unverified = False
        self._measured = 0
        self._changed_s = 0.0
        self.body: float | None = None
        self.lifted = False

    @property
    def changed_in_view(self) -> bool:
        """Whether weight or height changed for good, with no absence between."""
        return self._changed_s > CHANGED_S

    def away_s(self, now_s: float) -> float:
        """Time since the wearer was last seen; 0 if they have not come yet."""
        return now_s - self._seen[0] if self._seen else 0.0

    def is_newcomer(
        self, window: tuple[float, Pause | None, float], now_s: float, *, worn: bool, brief_s: float
    ) -> bool:
        """Take one window's time, pause and body. `brief_s` is the longest absence to forgive with the headset off."""
        t_s, pause, body = window
        vouched = worn and not self.lifted
        if pause in ABSENT:
            return False
        away_s = max(self.away_s(now_s), t_s - self._seen[1]) if self._seen else 0.0
        if away_s > (VOUCHED_S if vouched else brief_s) + SPAN_S:
            return True
        self._unverified |= self.lifted or (away_s > 1 and (not vouched or not self._sensor.worn))
        self._seen, self.lifted = (now_s, t_s), False
        if pause not in (None, Pause.SHIFT) or math.isnan(body):
            return False
        if self.body is None:
            self.body = body
        difference = abs(body - self.body)
        if self._unverified and difference > self._sensor.same_body:
            return True
        self._unverified = False
        if difference > self._sensor.other_body:
            self._changed_s += HOP_S
        else:
            self._changed_s = 0.0
            self._measured += 1
            self.body += (body - self.body) / self._measured
        return self.changed_in_view
