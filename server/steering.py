"""Keeps the comfort command moving, on sample time while there are readings and on the clock when not."""

from sealegs.detector.comfort import Comfort, Controller
from sealegs.detector.evidence import next_level
from sealegs.detector.monitor import Reading
from sealegs.detector.types import HOLD_S, HOP_S

from .settings import Settings

LATE_S = 1.0


class Steering:
    """One wearer's command.

    Attributes:
        reading: The newest one, until it is too old to stand.
    """

    def __init__(self, settings: Settings, now_s: float) -> None:
        self._controller = Controller()
        self._read_s = self._stepped_s = now_s
        self.reading: Reading | None = None
        self.configure(settings)

    @property
    def comfort(self) -> Comfort:
        """The command now."""
        return self._controller.comfort

    def configure(self, settings: Settings) -> None:
        """Apply new settings, to the newest reading too."""
        self._threshold, self._controller.floor = settings.threshold, settings.speed_floor
        if (reading := self.reading) and reading.score is not None:
            self.reading = reading._replace(level=next_level(reading.level, reading.score, settings.threshold))

    def take(self, reading: Reading, now_s: float, *, steers: bool) -> None:
        """Advance by one reading."""
        self.reading, self._read_s, self._stepped_s = reading, now_s, now_s
        self._controller.step(HOP_S, None if reading.score is None else steers * reading.score / self._threshold)

    def wait(self, now_s: float) -> bool:
        """Advance through a silence. Return True when it outlasts the newest reading."""
        if now_s - self._read_s < LATE_S:
            return False
        self._controller.step(now_s - self._stepped_s, None)
        self._stepped_s = now_s
        if expired := self.reading is not None and self._controller.doubt_s > HOLD_S:
            self.reading = None
        return expired
