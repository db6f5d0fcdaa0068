"""One headset with its signals and clients. It does no I/O, and is told how to read the time."""

from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np

from sealegs.detector.comfort import Mode
from sealegs.detector.monitor import Reading
from sealegs.detector.types import COLUMNS, HOP_S, SPAN_S, Array
from sealegs.drivers.source import Batch, Fault, Feedback, Source, Update, Worn
from sealegs.server.fitter import Fitter
from sealegs.server.outbox import Outbox
from sealegs.server.protocol import Alert, Mark, Report, Status, Wearer
from sealegs.server.settings import Settings
from sealegs.server.storage.recorder import Recorder

from .feed import Feed, Feeds
from .journal import Event, Journal
from .session import NOBODY, Session
from .state import state_of, state_of_reading
from .steering import Steering
from .vitals import Vitals

HEARTBEAT_S = 0.5
VACANT_S = 120.0  # an absence this long closes the session


class Station:
    """Routes samples to the current wearer's session, and tells clients what comes of them.

    Attributes:
        on_status, on_event, on_board: Called with each status, event, and batch of sound board rows.
    """

    def __init__(
        self,
        name: str,
        sources: Sequence[Source],
        settings: Settings,
        *,
        fitter: Fitter,
        recorder: Recorder,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self.id, self.sources, self.settings = name, sources, settings
        self.clients: set[Outbox] = set()
        self.on_status: list[Callable[[Status], None]] = []
        self.on_event: list[Callable[[Event], None]] = []
        self.on_board: list[Callable[[Array], None]] = []
        self.headset: bool | None = None
        self._fitter, self._recorder, self._clock = fitter, recorder, clock
        self._feeds = Feeds({each.signal: Feed(each.signal, each, clock()) for each in sources if each.signal})
        self._reporter: object = None
        self._guest: str | None = None
        self._unlocked: Settings | None = None
        self._recent: deque[Array] = deque()
        self._alerting = False
        self._fault: str | None = None
        self._published_s = -np.inf
        self.session, self.steering, self._vitals = self._new_session(), Steering(settings, clock()), Vitals()

    def handle(self, update: Update, sender: object) -> None:
        """Take what a source or a client sent.

        Raises:
            InputError: Someone else is sending that signal.
        """
        match update, sender:
            case Batch() as batch, _:
                self._take(batch, sender)
            case Worn(on), _:
                self._reporter = sender
                self._set_headset(on)
            case Fault(reason), Source(signal=signal) if signal and reason != self._feeds[signal].fault:
                self._feeds[signal].fault = reason
                self.publish()

    def tell(self, message: Wearer | Report | Mark) -> None:
        """Take the news of a new person, their rating or a note."""
        if isinstance(message, Wearer):
            self._begin(message)
        elif isinstance(message, Mark):
            self.session.journal.note("mark", message.text)
        else:
            self.steering.report(message.fms, self._clock())
            self.session.journal.susceptibility = self.steering.estimator.susceptibility
            self.session.journal.note("report", f"Rated {message.fms:g} of 20", message.fms)
        self.publish()

    def name(self, participant: str | None) -> None:
        """Say who the current wearer is."""
        journal, participant = self.session.journal, self._guest or participant
        self.session.wearer = self.session.wearer.model_copy(update={"participant": participant or None})
        journal.participant = participant or None
        if participant and self.session.started:
            journal.note("participant", "Participant named")
        if participant and not self.steering.reported and (known := self._recorder.susceptibility(participant)):
            self.steering.estimator.recall(*known)

    def leave(self, client: Outbox) -> None:
        """A client has gone, and its word on the headset goes with it."""
        self.clients.discard(client)
        self._feeds.release(client)
        if client is self._reporter:
            self._set_headset(None)

    def calibrate(self) -> None:
        """Start or restart calibration. On a board it need not wait for the headset."""
        self.session.calibrate(self._clock())
        self.session.early = self.headset is False
        self.steering.reading = None
        self.publish()

    def cancel_calibration(self) -> None:
        """Stop a calibration that is under way."""
        if self.session.calibration or self.session.job:
            self.session.cancel()
            self.session.journal.note("calibration", "Calibration cancelled")
            self.publish()

    def override(self, speed: float | None) -> None:
        """Set the current wearer's speed by hand, or with None give it back to the controller."""
        self.steering.controller.override = speed
        self.session.journal.note("override", "Speed set by the operator" if speed else "Override ended", speed)

    def configure(self, settings: Settings) -> None:
        """Apply new settings at once."""
        self.settings = settings
        self.session.configure(settings)
        if settings.record and not (self.session.started or self.session.journal.recording):
            self._begin(self.session.wearer, calibrate=False, same_person=True)
        self.steering.configure(settings)
        self.publish()

    @property
    def locked(self) -> bool:
        """Whether a study's condition is in force."""
        return self._unlocked is not None

    def host(self, guest: str | None, condition: Mode | None) -> None:
        """For a study's visit: name every session after `guest`, and while there is a condition, run in that mode."""
        if (guest, bool(condition)) == (self._guest, self.locked):
            return
        settings = self._unlocked or self.settings
        self._guest, self._unlocked = guest, settings if condition else None
        self.settings = settings.changed({"mode": condition}) if condition else settings
        self._begin(NOBODY, calibrate=bool(condition or self.headset))

    def vacate(self) -> None:
        """End the session, and wait for whoever comes next."""
        self._feeds.prune(self._clock())
        self._begin(NOBODY, calibrate=bool(self.headset))

    def tick(self) -> None:
        """Notice what has not happened. Call it a few times a second."""
        now_s, session = self._clock(), self.session
        if self.steering.wait(now_s) and session.monitor:
            session.monitor.forget()
            session.journal.note("expired", "No evidence for 30 s: the score starts again")
        if not self.headset and session.started and session.presence.away_s(now_s) > VACANT_S:
            self.vacate()
        if now_s - self._published_s >= HEARTBEAT_S:
            self.session.journal.verdict(self.publish(), None)

    def status(self, *, scored: Reading | None = None) -> Status:
        """The station now, or as of a reading that has just been made."""
        now_s, session, feed = self._clock(), self.session, self._feeds.get(self._feeds.steering)
        reading, controller, journal = self.steering.reading, self.steering.controller, session.journal
        state, reason = (
            state_of_reading(scored) if scored else state_of(session, feed, reading, headset=self.headset, now_s=now_s)
        )
        reading = reading if state == "monitoring" else None
        t_s = feed.newest_s if feed else None
        if scored and t_s is not None and t_s - scored.t_s > 0.99 * HOP_S:
            t_s = scored.t_s  # an earlier score of a long batch
        signals = {str(name): each.health(now_s) for name, each in self._feeds.items()}
        return Status(
            id=self.id,
            state=state,
            reason="Seated: sway is shown but does not steer" if reading and not session.steers else reason,
            progress=session.progress,
            signals=signals,
            steering=session.signal if feed else None,
            t_s=t_s,
            loss=reading and reading.loss,
            score=reading and reading.score,
            threshold=self.settings.threshold,
            level=reading and reading.level,
            alerting=self.steering.alerting,
            comfort=controller.comfort,
            why=controller.why,
            suggest_break=controller.suggest_break,
            estimate=self.steering.estimate(now_s),
            physiology={name: vital for name, vital in self._vitals.latest.items() if signals[name].ok},
            session=journal.id if journal.recording and journal.has_content else None,
            recording_error=self._recorder.error if journal.recording else None,
            participant=session.wearer.participant,
            posture=session.posture,
            simulated=journal.simulated,
        )

    def publish(self, *, scored: Reading | None = None) -> Status:
        """Tell the clients and the sources."""
        status, journal, alert = self.status(scored=scored), self.session.journal, None
        if self._alerting != self.steering.alerting:
            self._alerting = not self._alerting
            alert = Alert(active=self._alerting, t_s=status.t_s, score=status.score).model_dump_json()
            if self._alerting or journal.alerts:
                journal.note("alert", "Alert began" if self._alerting else "Alert ended", self._alerting)
        if (fault := status.reason if status.state == "fault" else None) != self._fault:
            self._fault = fault
            if not self.session.refusal:  # which has its own note
                journal.note("fault", fault or "The fault has cleared", bool(fault))
        text = status.model_dump_json() if self.clients else ""
        for client in self.clients:
            client.put(text, sheddable=True)
            if alert:
                client.put(alert)
        for source in self.sources:
            source.feedback = Feedback(status.state, status.progress, status.alerting, status.comfort.speed)
        for listener in self.on_status:
            listener(status)
        self._published_s = self._clock()
        return status

    def _set_headset(self, on: bool | None) -> None:
        was, self.headset, session = self.headset, on, self.session
        if on == was:
            return
        if on is False:
            session.presence.lifted, session.early = True, False
        elif on and session.presence.away_s(self._clock()) > self.settings.brief_lift_s:
            self._begin(session.successor())
        elif on and not (session.calibration or session.job or session.monitor):
            session.calibrate(self._clock())
        if on is not None and self.session.started:
            self.session.journal.note("headset", "Headset on" if on else "Headset off", on)
        self.publish()

    def _take(self, batch: Batch, sender: object) -> None:
        now_s, signal, before = self._clock(), batch.signal, self.session
        feed = self._feeds.claim(signal, sender, now_s)
        if before.signal != self._feeds.steering:
            self._begin(before.wearer, calibrate=before.started, same_person=True)
        rows, station_s = feed.accept(batch, now_s)
        if not len(rows):
            return
        for listener in self.on_board if signal == "board" else ():
            listener(rows)
        if self.headset is False and not (self.session.early and signal != "head"):
            return
        if signal == "motion":
            self.steering.move(rows, now_s)
        elif signal not in COLUMNS:
            self._vitals.take(signal, rows, calibrating=bool(self.session.calibration))
        stamped = np.empty((len(rows), rows.shape[1] + (2 if signal in ("board", "head") else 1)))
        stamped[:, -2] = self.steering.ride(now_s)  # only sway keeps this column
        stamped[:, : rows.shape[1]], stamped[:, -1] = rows, station_s
        if signal == self.session.signal:
            self._sway(stamped, now_s)
        elif self.session.started:
            self.session.journal.samples(signal, stamped)

    def _sway(self, rows: Array, now_s: float) -> None:
        # A newcomer shows only after a whole window, which then belongs to their session.
        self._recent.append(rows)
        while self._recent[0][-1, 0] < rows[0, 0] - SPAN_S - HOP_S:
            self._recent.popleft()
        while (arrival_s := self.session.push(rows, now_s=now_s, headset=self.headset)) is not None:
            rows = np.concatenate(self._recent)
            rows = rows[rows[:, 0] >= arrival_s]
            self._begin(self.session.successor(), same_person=self.session.same_person)
        if self.session.calibration and now_s - self._published_s > 0.09:
            self.session.journal.verdict(self.publish(), None)

    def _new_session(self) -> Session:
        signal = self._feeds.steering
        journal = Journal(self.id, signal, self._clock, simulated=any(source.simulated for source in self.sources))
        journal.listeners = self.on_event
        if self.settings.record:
            self._recorder.follow(journal)
        return Session(signal, journal, self.settings, self._fitter, self._read)

    def _begin(self, wearer: Wearer, *, calibrate: bool = True, same_person: bool = False) -> None:
        early = self.session.early and self.headset is False  # the request was for whoever steps on
        self.session.close()
        self.session = self._new_session()
        self.session.early = early and calibrate
        if not same_person:
            self.steering, self._vitals = Steering(self.settings, self._clock()), Vitals()
        self.session.wearer, self.steering.reading = wearer, None
        self.name(wearer.participant)
        if calibrate:
            self.session.calibrate(self._clock())

    def _read(self, reading: Reading) -> None:
        self.steering.take(reading, self._clock(), steers=self.session.steers)
        self.session.journal.verdict(self.publish(scored=reading), reading)
