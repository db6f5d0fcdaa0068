"""Scoring a wearer's sway against their baseline, ten times a second."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .baseline import Baseline
from .calibration import BATCH
from .evidence import THRESHOLD, Evidence, next_level
from .ride import Allowance
from .sensors import SENSORS
from .timeline import Timeline
from .types import HOLD_S, HOP_S, Level, as_rows
from .windows import Pause, Windower, Windows

SHIFTING_S, SHIFTING_OF_S = 10.0, 15.0


class Reading(NamedTuple):
    """The verdict on one window.

    Attributes:
        t_s: Time of the sample that completed the window.
        loss: Its reconstruction error, or None if paused.
        score: Evidence of changed sway gathered so far, from 0 to 3, or None if paused. It is not a measure
            of sickness: fatigue, closed eyes or a soft floor raise it too.
        level: It holds through a pause of up to 30 s.
        pause: Why the window was not scored, or None.
    """

    t_s: float
    loss: float | None
    score: float | None
    level: Level
    pause: Pause | None


class Monitor:
    """Scores a stream. Readings depend on the samples alone, not on how they are split into calls.

    Attributes:
        threshold: The score that raises an alert. It can be changed at any time.
    """

    def __init__(self, baseline: Baseline, *, threshold: float = THRESHOLD) -> None:
        self.baseline = baseline
        self.threshold = threshold
        self._timeline = Timeline(baseline.profile.signal)
        self._windower = Windower(baseline.profile.signal)
        self._allowance = Allowance()
        self._shifts: deque[float] = deque()
        self._scored_s = -np.inf
        self.forget()

    def forget(self) -> None:
        """Drop the evidence gathered so far."""
        self._evidence = Evidence(self.baseline.profile.unit)
        self.level: Level = "normal"

    def push(self, rows: ArrayLike, *, ride: float = 0.0) -> list[Reading]:
        """Score the signal's next rows. `ride` is how hard the scene moves: 1 is 1 m/s², or 30° a second.

        Raises:
            InputError: The rows do not have the signal's columns. Rows that are merely garbled are dropped.
        """
        array = as_rows(self.baseline.profile.signal, rows)
        batches = (self._timeline.push(array[start : start + BATCH]) for start in range(0, len(array), BATCH))
        return [reading for batch in batches for reading in self.score(self._windower.push(batch, ride))]

    def score(self, windows: Windows) -> list[Reading]:
        """Score windows that the caller has cut."""
        if not len(windows):
            return []
        losses, log_loss = self.baseline.measure(windows)
        columns = (windows.t_s, losses, log_loss, windows.body, windows.ride, windows.pause)
        return [self._read(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]

    def _read(
        self, t_s: float, loss: float, log: list[float], body: float, ride: float, pause: Pause | None
    ) -> Reading:
        profile = self.baseline.profile
        if t_s - self._scored_s > HOLD_S:
            self.forget()
        if pause is Pause.SHIFT and self._keeps_shifting(t_s):
            pause = None
        if not pause and profile.body is not None and abs(body - profile.body) > SENSORS[profile.signal].other_body:
            pause = Pause.BODY
        allowance = self._allowance.step(ride, None if pause else profile.excess(*log))
        if pause:
            return Reading(t_s, None, None, self.level, pause)
        self._scored_s = t_s
        score = self._evidence.add(profile.excess(log[0], log[1], allowance))
        self.level = next_level(self.level, score, self.threshold)
        return Reading(t_s, loss, score, self.level, None)

    def _keeps_shifting(self, t_s: float) -> bool:
        # A lean ends. Movement that goes on is large sway, and must not hide behind the pause.
        self._shifts.append(t_s)
        while self._shifts[0] < t_s - SHIFTING_OF_S:
            self._shifts.popleft()
        return len(self._shifts) * HOP_S > SHIFTING_S
