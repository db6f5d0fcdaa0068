"""What happens in one session: kept briefly for the dashboard, and queued for the recorder."""

import math
import secrets
from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from sealegs.detector.baseline import Baseline
from sealegs.detector.monitor import Reading
from sealegs.detector.types import EMPTY_KG, Array, Signal, SwaySignal
from sealegs.detector.windows import Pause, as_faced
from sealegs.server.protocol import Status

LEVELS = ("normal", "elevated", "alert")
PAUSES = tuple(Pause)
SCORE_COLUMNS = (
    "time_s", "model", "loss", "score", "threshold", "level", "pause",
    "speed", "turn", "vignette", "estimate_fms", "station_time_s",
)  # fmt: skip
KEPT_SCORES = 72_000  # two hours, for the threshold preview
TRAIL_S = 8.0
QUIET_S = 600.0  # by then every command has run its course, so a forgotten session stops growing


class Event(NamedTuple):
    """Something that happened. `time_s` is the own time of the newest reading then."""

    station_time_s: float
    time_s: float | None
    kind: str
    text: str
    value: float | None


@dataclass
class Unwritten:
    """What the recorder has yet to store."""

    samples: dict[tuple[str, int], list[Array]] = field(default_factory=lambda: defaultdict(list))
    scores: list[tuple[float | None, ...]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    models: list[tuple[int, Baseline]] = field(default_factory=list)


class Journal:
    """Station times count from `started_utc`.

    Attributes:
        recording: Whether it is to be stored. It is, once it `has_content`.
        scores: Station time and score of recent readings, in pairs.
        trail: The steering signal's newest rows.
        ellipse: Centre and covariance of the baseline's sway.
    """

    def __init__(self, station: str, steering: SwaySignal, clock: Callable[[], float], *, simulated: bool) -> None:
        self.station, self.steering, self.simulated, self._clock = station, steering, simulated, clock
        self.participant: str | None = None
        self.susceptibility: tuple[float, float] | None = None
        self.recording = self.has_content = self.closed = False
        self.duration_s, self.alerts, self.lowest_speed = 0.0, 0, 1.0
        self.events: deque[Event] = deque(maxlen=200)
        self.scores = array("f")
        self.trail: deque[Array] = deque(maxlen=400)
        self.ellipse: tuple[list[float], list[list[float]]] | None = None
        self.listeners: list[Callable[[Event], None]] = []
        self._unwritten = Unwritten()
        self._models = 0
        self._read_s: float | None = None
        self.id, self.started_utc, self._origin_s = "", datetime.now(UTC), 0.0
        self.start()

    def start(self) -> None:
        """Anchor the session to UTC now, unless something has been recorded against the earlier anchor."""
        if self.has_content:
            return
        self.events.clear()
        self._unwritten = Unwritten()
        self.started_utc, self._origin_s = datetime.now(UTC), self._clock()
        self.id = f"{self.started_utc:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"

    def samples(self, signal: Signal, rows: Array) -> None:
        """Take rows that end with the station's time."""
        self.has_content, self.duration_s = True, self._clock() - self._origin_s
        rows = rows.copy()
        rows[:, -1] -= self._origin_s
        if signal == self.steering:
            self.trail.append(rows)
            while self.trail[0][-1, 0] < rows[-1, 0] - TRAIL_S:
                self.trail.popleft()
        if self.recording:
            self._unwritten.samples[signal, rows.shape[1]].append(rows)

    def verdict(self, status: Status, reading: Reading | None) -> None:
        """Take the command, and the reading that led to it if there was one."""
        comfort, station_s = status.comfort, self._clock() - self._origin_s
        self.lowest_speed = min(self.lowest_speed, comfort.speed)
        scored: tuple[float | None, ...] = (None, None, None, None, status.threshold, None, None)
        if reading:
            self._read_s = reading.t_s
            pause = PAUSES.index(reading.pause) if reading.pause else None
            scored = (reading.t_s, self._models, *reading[1:3], status.threshold, LEVELS.index(reading.level), pause)
            if len(self.scores) >= 2 * KEPT_SCORES:
                del self.scores[: KEPT_SCORES // 5]
            self.scores.extend((station_s, math.nan if reading.score is None else reading.score))
        if self.recording and self.has_content and station_s - self.duration_s < QUIET_S:
            fms = status.estimate.fms if status.estimate else None
            self._unwritten.scores.append((*scored, comfort.speed, comfort.turn, comfort.vignette, fms, station_s))

    def note(self, kind: str, text: str, value: float | None = None) -> None:
        """Take an event."""
        event = Event(self._clock() - self._origin_s, self._read_s, kind, text, value)
        self.alerts += kind == "alert" and bool(value)
        if kind in ("report", "mark"):  # these are worth keeping by themselves
            self.has_content, self.duration_s = True, event.station_time_s
        self.events.append(event)
        if self.recording and (self.has_content or len(self._unwritten.events) < 200):
            self._unwritten.events.append(event)
        for listener in self.listeners:
            listener(event)

    def model(self, baseline: Baseline) -> None:
        """Take the baseline that scores from now on."""
        self._models += 1
        self.note("calibration", "Calibration finished", self._models)
        if self.recording:
            self._unwritten.models.append((self._models, baseline))

    def outline(self, sway_mm: Array) -> None:
        """Take the baseline's sway."""
        points = sway_mm[:, -4:].reshape(-1, 2)
        self.ellipse = (points.mean(axis=0).tolist(), np.cov(points.T).tolist())

    def recent_sway_mm(self) -> Array:
        """The trail as at most 400 points, right and forward."""
        if not self.trail:
            return np.empty((0, 2))
        rows = np.concatenate(self.trail)
        rows = rows[rows[:, 0] > rows[-1, 0] - TRAIL_S]
        rows = rows[:: -math.ceil(len(rows) / 400)][::-1]
        if self.steering == "board":
            return np.asarray(rows[~(rows[:, 3] < EMPTY_KG), 1:3])
        return np.asarray(1000 * as_faced(rows[None, :, 1:4:2], np.radians(rows[-1:, 5]))[0])

    def drain(self) -> Unwritten:
        """Hand over what has not been stored."""
        unwritten, self._unwritten = self._unwritten, Unwritten()
        return unwritten
