"""One named signal of a station: its time repair, its clock and its health."""

from sealegs.detector.timeline import Timeline
from sealegs.detector.types import COLUMNS, Array, InputError, Signal, SwaySignal
from sealegs.drivers.checkup import rate_advice
from sealegs.drivers.source import Batch, Source
from sealegs.server.protocol import Health

from .clock import SourceClock

SILENT_S = 1.5  # Bluetooth and USB adapters hold samples back for up to half a second
RATE_OVER_S = 2.0


class Feed:
    """Accepts batches and knows when they stop.

    Attributes:
        sender: The source or client that the signal comes from.
        newest_s: The source's own time at its newest sample.
        fault: What the source says is wrong.
    """

    def __init__(self, signal: Signal, sender: object, now_s: float) -> None:
        self.signal = signal
        self.sender = sender
        self.newest_s: float | None = None
        self.heard_s = now_s
        self.fault: str | None = None
        self._patience_s = SILENT_S if signal in COLUMNS else 5.0  # a heart rate may come once a second
        self._battery: float | None = None
        self._timeline = Timeline(signal)
        self._clock = SourceClock()
        self._dropped = 0
        self._rate_hz: float | None = None
        self._counted, self._counting_from_s = 0, now_s

    def accept(self, batch: Batch, now_s: float) -> tuple[Array, Array]:
        """Return the batch's sound rows, and each one's time on the station's clock."""
        self._dropped += batch.dropped
        self._battery = batch.battery
        jumps, silence_s = self._timeline.jumps, now_s - self.heard_s
        rows = self._timeline.push(batch.rows, silence_s=silence_s)
        if not len(rows):
            return rows, rows[:, 0]
        if self._timeline.jumps != jumps:
            self._clock.restart()
        self._counted += len(rows)
        if self.newest_s is None or silence_s > self._patience_s:
            self._rate_hz, self._counted, self._counting_from_s = None, 0, now_s
        elif (counted_s := now_s - self._counting_from_s) >= RATE_OVER_S:
            self._rate_hz, self._counted, self._counting_from_s = (round(self._counted / counted_s, 1), 0, now_s)
        self.newest_s, self.heard_s, self.fault = float(rows[-1, 0]), now_s, None
        return rows, self._clock.map(rows[:, 0], now_s)

    def trouble(self, now_s: float) -> str | None:
        """Why there are no samples, or None if there are."""
        return self.fault or (
            f"No {self.signal} samples are arriving" if now_s - self.heard_s > self._patience_s else None
        )

    def health(self, now_s: float) -> Health:
        """For `status`."""
        trouble = self.trouble(now_s)
        rate_hz = None if trouble else self._rate_hz
        return Health(
            ok=not trouble and self.newest_s is not None,
            reason=trouble or (rate_advice(rate_hz) if rate_hz and self.signal == "board" else None),
            rate_hz=rate_hz,
            battery=self._battery,
            dropped=self._dropped + self._timeline.dropped,
        )


class Feeds(dict[Signal, Feed]):
    """A station's signals, each with one sender."""

    @property
    def steering(self) -> SwaySignal:
        """The board if there is one."""
        return "board" if "board" in self else "head"

    def claim(self, signal: Signal, sender: object, now_s: float) -> Feed:
        """The feed for a sender's samples.

        Raises:
            InputError: Someone else is sending that signal.
        """
        feed = self[signal] = self.get(signal) or Feed(signal, sender, now_s)
        if feed.sender not in (sender, None) and (isinstance(feed.sender, Source) or not feed.trouble(now_s)):
            raise InputError(f"this station's {signal} samples already come from another sender")
        feed.sender = sender
        return feed

    def release(self, sender: object) -> None:
        """Let another client take over from one that has left."""
        for feed in self.values():
            if feed.sender is sender:
                feed.sender = None

    def prune(self, now_s: float) -> None:
        """Forget what clients no longer send. A device is always expected."""
        for signal, feed in list(self.items()):
            if not isinstance(feed.sender, Source) and feed.trouble(now_s):
                del self[signal]
