"""Samples that belong to nobody yet."""

import math
from collections import deque

from sealegs.detector.sensors import SENSORS
from sealegs.detector.types import HOP_S, SwaySignal
from sealegs.detector.windows import ABSENT, NO_WINDOWS, Pause, Windower, Windows

from .body import REACH_S, size_in
from .events import Stamped

DECIDE_S = 3.0  # the wait for a body to show, before a return is judged without one
STALE_S = 10.0
MOST_HELD = 2000  # batches


class Doorway:
    """Holds what arrives while nobody is present, until it shows whether someone is there, and who.

    Attributes:
        someone: Whether the sensor sees a person.
        size: Their weight or head height, once it shows; NaN if it never will.
        pause: Why the newest window was unusable.
        since_s: When the first sign of someone came, on the station's clock.
        until_s: When to stop waiting for their body.
    """

    def __init__(self, signal: SwaySignal) -> None:
        self.signal = signal
        self.someone = False
        self.size: float | None = None
        self.pause: Pause | None = None
        self.since_s: float | None = None
        self.until_s = math.inf
        self.held: deque[Stamped] = deque(maxlen=MOST_HELD)
        self._windower = Windower(signal)
        self._seen_s = 0.0

    def decided(self, now_s: float) -> bool:
        """Whether it has learned all that it will about who has come."""
        return self.size is not None or now_s > self.until_s or self._seen_s > DECIDE_S

    def hold(self, part: Stamped, now_s: float) -> Windows:
        """Take rows. Return the windows in which there was nobody."""
        self.held.append(part)
        if part.signal != self.signal:
            while self.held and self.held[0].clock_s[-1] < now_s - STALE_S:
                self.held.popleft()
            return NO_WINDOWS
        windows, vacant = self._windower.push(part.rows), 0
        for index, (pause, size) in enumerate(zip(windows.pause, windows.body.tolist(), strict=True)):
            self.pause, self.someone = pause, pause not in ABSENT
            if not self.someone:
                vacant, self._seen_s = index + 1, 0.0
                continue
            self._seen_s += HOP_S
            if (measured := size_in(SENSORS[self.signal], pause, size)) is not None:
                self.size = measured
                break
        if vacant:
            self._drop(float(windows.t_s[vacant - 1]) + HOP_S - REACH_S)
        return windows[:vacant]

    def release(self, since_s: float) -> list[Stamped]:
        """What belongs to someone who came then."""
        theirs = (part for part in self.held if part.signal == self.signal or part.clock_s[-1] >= since_s)
        return [part._replace(clock_s=part.clock_s.clip(since_s)) for part in theirs]

    def _drop(self, before_s: float) -> None:
        while self.held and (self.held[0].signal != self.signal or self.held[0].rows[-1, 0] < before_s):
            self.held.popleft()
        if self.held:
            self.held[0] = self.held[0].split(before_s)[1]
