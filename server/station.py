"""One headset with its signals and clients. It does no I/O, and is told how to read the time."""

from collections import deque
from collections.abc import Callable
from time import perf_counter

import numpy as np

from sealegs.detector.monitor import Reading
from sealegs.detector.ride import intensity
from sealegs.detector.types import HOP_S, SPAN_S, Array, InputError, Signal, SwaySignal
from sealegs.drivers.source import Batch, Fault, Feedback, Source, Update, Worn

from .feed import SILENT_S, Feed
from .fitter import Fitter
from .outbox import Outbox
from .protocol import Alert, State, Status, Wearer
from .session import NOBODY, Session
from .settings import Settings
from .steering import Steering

HEARTBEAT_S = 0.5
VACANT_S = 120.0  # an absence this long closes the session


class Station:
    """Routes samples to the current wearer's session, and tells clients what comes of them."""

    def __init__(
        self, name: str, source: Source, settings: Settings, fitter: Fitter, clock: Callable[[], float] = perf_counter
    ) -> None:
        self.id, self.source, self.settings = name, source, settings
        self.clients: set[Outbox] = set()
        self._fitter, self._clock = fitter, clock
        self._feeds: dict[Signal, Feed] = {source.signal: Feed(source.signal, source, clock())} if source.signal else {}
        self._headset: bool | None = None
        self._reporter: object = None
        self._recent: deque[Array] = deque()
        self._ride = (0.0, -np.inf)
        self._alerting = False
        self._published_s = self._calibrated_s = -np.inf
        self.session = Session(self._signal, NOBODY, fitter, self._read)
        self._begin(NOBODY, calibrate=False)

    def handle(self, update: Update, sender: object) -> None:
        """Take what the source or a client sent.

        Raises:
            InputError: Someone else is sending that signal.
        """
        match update:
            case Batch():
                self._take(update, sender)
            case Worn(on):
                self._reporter = sender
                self._set_headset(on)
            case Fault(reason) if self.source.signal and reason != self._feeds[self.source.signal].fault:
                self._feeds[self.source.signal].fault = reason
                self.publish()

    def leave(self, client: Outbox) -> None:
        """A client has gone, and its word on the headset goes with it."""
        self.clients.discard(client)
        if client is self._reporter:
            self._set_headset(None)
        for feed in self._feeds.values():
            if feed.sender is client:
                feed.sender = None

    def new_wearer(self, wearer: Wearer) -> None:
        """Start afresh for a new person."""
        self._begin(wearer)
        self.publish()

    def calibrate(self) -> None:
        """Start or restart calibration. On a board it need not wait for the headset."""
        self._calibrate()
        self.session.early = self._headset is False
        self.publish()

    def cancel_calibration(self) -> None:
        """Stop a calibration that is under way."""
        if self.session.calibration or self.session.job:
            self.session.cancel()
            self.publish()

    def configure(self, settings: Settings) -> None:
        """Apply new settings at once."""
        self.settings = settings
        self.session.configure(settings)
        self._steering.configure(settings)
        self.publish()

    def tick(self) -> None:
        """Notice what has not happened. Call it a few times a second."""
        now_s = self._clock()
        if self._steering.wait(now_s) and self.session.monitor:
            self.session.monitor.forget()
        if not self._headset and self.session.started and self.session.presence.away_s(now_s) > VACANT_S:
            self._feeds = {
                name: f for name, f in self._feeds.items() if f.sender is self.source or not f.trouble(now_s)
            }
            self._begin(NOBODY, calibrate=False)
        if now_s - self._published_s >= HEARTBEAT_S:
            self.publish()

    def status(self, *, scored: Reading | None = None) -> Status:
        """The station now, or as of a reading that has just been made."""
        now_s, session, feed = self._clock(), self.session, self._feeds.get(self._signal)
        state, reason = self._state(feed, now_s) if scored is None else _state_of(scored)
        reading = self._steering.reading if state == "monitoring" else None
        if reading and not self._steers:
            reason = "Seated: sway is shown but does not steer"
        t_s = feed.newest_s if feed else None
        if scored and t_s is not None and t_s - scored.t_s > 0.99 * HOP_S:
            t_s = scored.t_s  # an earlier score of a long batch
        return Status(
            id=self.id,
            state=state,
            reason=reason,
            progress=session.progress,
            signals={name: each.health(now_s) for name, each in self._feeds.items()},
            steering=self._signal if feed else None,
            t_s=t_s,
            loss=reading and reading.loss,
            score=reading and reading.score,
            threshold=self.settings.threshold,
            level=reading and reading.level,
            comfort=self._steering.comfort,
            participant=session.wearer.participant,
            posture=session.posture,
            simulated=self.source.simulated,
        )

    def publish(self, *, scored: Reading | None = None) -> None:
        """Tell the clients and the source."""
        status, reading = self.status(scored=scored), self._steering.reading
        alert = None
        if self._alerting != (self._steers and reading is not None and reading.level == "alert"):
            self._alerting = not self._alerting
            alert = Alert(active=self._alerting, t_s=status.t_s, score=status.score).model_dump_json()
        text = status.model_dump_json() if self.clients else ""
        for client in self.clients:
            client.put(text, sheddable=True)
            if alert:
                client.put(alert)
        self.source.feedback = Feedback(status.state, status.progress, status.level, status.comfort.speed)
        self._published_s = self._clock()

    @property
    def _signal(self) -> SwaySignal:
        return "board" if "board" in self._feeds else "head"

    @property
    def _steers(self) -> bool:
        return self.settings.steer_seated or self.session.posture != "seated"

    def _state(self, feed: Feed | None, now_s: float) -> tuple[State, str | None]:
        session, reading = self.session, self._steering.reading
        if session.job:
            return "calibrating", f"Fitting the model: {session.job.progress:.0%}"
        trouble = feed.trouble(now_s) if feed else "No samples are arriving"
        expected = session.started and self._headset is not False
        just_asked = now_s - self._calibrated_s < SILENT_S and not (feed and feed.fault)
        if trouble and not just_asked and (expected or (feed and feed.sender is self.source)):
            return "fault", trouble
        if self._headset is False and not (session.early and session.calibration):
            return "paused" if session.started else "idle", "The headset is off"
        if session.refusal:
            return "fault", f"{session.refusal} Trying again."
        if session.calibration:
            return "calibrating", session.calibration.pause
        if not session.monitor:
            return ("idle", "Calibration was cancelled" if session.started else session.pause or "Waiting for a wearer")
        if reading is None or feed is None or (feed.newest_s or 0) - reading.t_s > 0.5:
            return "paused", "Waiting for an unbroken window of samples"
        return _state_of(reading)

    def _set_headset(self, on: bool | None) -> None:
        was, self._headset, session = self._headset, on, self.session
        if on == was:
            return
        if on is False:
            session.presence.lifted, session.early = True, False
        elif on and session.presence.away_s(self._clock()) > self.settings.brief_lift_s:
            self._begin(session.successor())
        elif on and not (session.calibration or session.job or session.monitor):
            self._calibrate()
        self.publish()

    def _take(self, batch: Batch, sender: object) -> None:
        now_s, signal = self._clock(), batch.signal
        feed = self._feeds[signal] = self._feeds.get(signal) or Feed(signal, sender, now_s)
        if feed.sender not in (sender, None) and (feed.sender is self.source or not feed.trouble(now_s)):
            raise InputError(f"this station's {signal} samples already come from another sender")
        feed.sender = sender
        if self.session.signal != self._signal:
            early = self.session.early
            self._begin(self.session.wearer, calibrate=self.session.started)
            self.session.early = early
        rows, station_s = feed.accept(batch, now_s)
        if len(rows) and signal == "motion":
            self._ride = (float(intensity(rows).mean()), now_s)
        elif (
            len(rows)
            and signal == self._signal
            and (self._headset is not False or (self.session.early and signal == "board"))
        ):
            ride = self._ride[0] if now_s - self._ride[1] < SILENT_S else 0.0
            self._sway(np.column_stack([rows, np.full(len(rows), ride), station_s]), now_s)

    def _sway(self, rows: Array, now_s: float) -> None:
        """Take the steering signal's rows, each followed by the ride's intensity and the station's time."""
        # A newcomer shows only after a whole window, which then belongs to their session.
        self._recent.append(rows)
        while self._recent[0][-1, 0] < rows[0, 0] - SPAN_S:
            self._recent.popleft()
        while (
            arrival_s := self.session.push(rows[:, :-2], rows[:, -2], now_s=now_s, headset=self._headset)
        ) is not None:
            rows = np.concatenate(self._recent)
            rows = rows[rows[:, 0] >= arrival_s]
            self._begin(self.session.successor())
        if self.session.calibration and now_s - self._published_s > 0.09:
            self.publish()

    def _begin(self, wearer: Wearer, *, calibrate: bool = True) -> None:
        self.session.cancel()
        self.session = Session(self._signal, wearer, self._fitter, self._read)
        self.session.configure(self.settings)
        self._steering = Steering(self.settings, self._clock())
        if calibrate:
            self._calibrate()

    def _calibrate(self) -> None:
        self.session.calibrate()
        self._calibrated_s = self._clock()

    def _read(self, reading: Reading) -> None:
        self._steering.take(reading, self._clock(), steers=self._steers)
        self.publish(scored=reading)


def _state_of(reading: Reading) -> tuple[State, str | None]:
    return "paused" if reading.pause else "monitoring", reading.pause
