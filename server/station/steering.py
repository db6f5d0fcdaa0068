"""Keeps the estimate and the command moving: on sample time while samples come, and on the clock when not."""

import math

from sealegs.detector.comfort import Controller
from sealegs.detector.estimate import Estimate, Estimator
from sealegs.detector.evidence import next_level
from sealegs.detector.monitor import Reading
from sealegs.detector.ride import intensity
from sealegs.detector.types import HOLD_S, HOP_S, Array
from sealegs.server.settings import Settings

from .feed import SILENT_S

LATE_S = 1.0
REPORT_SHOWN_S = 90.0  # without motion, an estimate soon says nothing


class Steering:
    """One wearer's estimate and command.

    Attributes:
        reading: The newest one, until it is too old to stand.
        reported: Whether the wearer has given a rating.
    """

    def __init__(self, settings: Settings, now_s: float) -> None:
        self.controller, self.estimator = Controller(), Estimator()
        self.reading: Reading | None = None
        self.reported = False
        self._estimate: Estimate | None = None
        self._intensity = 0.0
        self._steers = True
        self._read_s = self._moved_s = self._reported_s = -math.inf
        self._stepped_s = self._rested_s = now_s
        self.configure(settings)

    @property
    def alerting(self) -> bool:
        """Whether clients are being alerted."""
        alert = self._steers and self.reading is not None and self.reading.level == "alert"
        return alert and self.controller.mode != "observe"

    def ride(self, now_s: float) -> float:
        """How hard the ride is moving the wearer."""
        return self._intensity if now_s - self._moved_s < SILENT_S else 0.0

    def estimate(self, now_s: float) -> Estimate | None:
        """The estimate, while motion or a recent report backs it."""
        backed = now_s - self._moved_s < SILENT_S or now_s - self._reported_s < REPORT_SHOWN_S
        return self._estimate if backed else None

    def configure(self, settings: Settings) -> None:
        """Apply new settings, to the newest reading too."""
        self._threshold, controller = settings.threshold, self.controller
        controller.mode, controller.floor, controller.fixed_speed = (
            settings.mode,
            settings.speed_floor,
            settings.fixed_speed,
        )
        if (reading := self.reading) and reading.score is not None:
            self.reading = reading._replace(level=next_level(reading.level, reading.score, settings.threshold))

    def take(self, reading: Reading, now_s: float, *, steers: bool) -> None:
        """Advance by one reading."""
        self.reading, self._steers, self._read_s = reading, steers, now_s
        self._step(HOP_S, None if reading.score is None else steers * reading.score / self._threshold, now_s)

    def move(self, motion: Array, now_s: float) -> None:
        """Take the ride's motion."""
        self._estimate = Estimate(*self.estimator.move(motion)[-1].round(2).tolist())
        self._intensity, self._moved_s, self._rested_s = float(intensity(motion).mean()), now_s, now_s

    def report(self, fms: float, now_s: float) -> None:
        """Take the wearer's own rating."""
        self.estimator.report(fms)
        self.controller.report(fms)
        self._estimate, self._reported_s, self.reported = self.estimator.estimate, now_s, True

    def wait(self, now_s: float) -> bool:
        """Advance through whatever is silent. Return True when the newest reading expires."""
        if self._estimate and now_s - self._moved_s > SILENT_S:
            self.estimator.rest(now_s - self._rested_s)
            self._estimate, self._rested_s = self.estimator.estimate, now_s
        elif not self._estimate:
            self._rested_s = now_s
        if now_s - self._read_s < LATE_S:
            return False
        self._step(now_s - self._stepped_s, None, now_s)
        if expired := self.reading is not None and self.controller.doubt_s > HOLD_S:
            self.reading = None
        return expired

    def _step(self, elapsed_s: float, pressure: float | None, now_s: float) -> None:
        self.controller.step(elapsed_s, pressure, alert=self.alerting, fms=self._estimate.fms if self._estimate else 0)
        self._stepped_s = now_s
