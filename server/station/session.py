"""One wearer's stay at a station: calibration, the fit, then monitoring."""

import math
from collections import deque
from collections.abc import Callable

from sealegs.detector.baseline import Baseline
from sealegs.detector.calibration import Calibration
from sealegs.detector.monitor import Monitor, Reading
from sealegs.detector.sensors import SENSORS
from sealegs.detector.types import SPAN_S, Array, InputError, SwaySignal
from sealegs.detector.windows import ABSENT, Pause, Windower, Windows
from sealegs.server.fitter import Fitter, Job
from sealegs.server.protocol import Posture, Wearer
from sealegs.server.settings import Settings

from .journal import Journal
from .presence import Presence

BACKLOG = 3000  # batches kept while a fit runs
NOBODY = Wearer.model_validate({})


class Session:
    """Until `calibrate` is called, it only watches for someone to arrive.

    Attributes:
        started: Whether it has a wearer.
        monitored: Whether a baseline has ever been fitted.
        early: Whether calibration was asked for before the headset went on.
        asked_s: When calibration was last started.
        refusal: Why the last calibration failed. Gathering goes on behind it.
        pause: Why the newest window was unusable.
    """

    def __init__(
        self,
        signal: SwaySignal,
        journal: Journal,
        settings: Settings,
        fitter: Fitter,
        report: Callable[[Reading], None],
    ) -> None:
        self.signal, self.journal, self._settings = signal, journal, settings
        self.asked_s = -math.inf
        self.wearer = NOBODY
        self.presence = Presence(signal)
        self.started = self.early = self.monitored = False
        self.calibration: Calibration | None = None
        self.job: Job | None = None
        self.monitor: Monitor | None = None
        self.refusal: str | None = None
        self.pause: Pause | None = None
        self._fitter, self._report = fitter, report
        self._windower = Windower(signal)
        self._backlog: deque[Windows] = deque(maxlen=BACKLOG)

    @property
    def posture(self) -> Posture | None:
        """As the client gave it, or else judged from head height."""
        height, seated = self.presence.body, SENSORS[self.signal].seated
        if self.wearer.posture or not seated or height is None or height < seated[0]:
            return self.wearer.posture
        return "seated" if height < seated[1] else "standing"

    @property
    def steers(self) -> bool:
        """Whether this wearer's sway may slow the ride."""
        return self._settings.steer_seated or self.posture != "seated"

    @property
    def progress(self) -> float | None:
        """Of gathering; it stays at 1 during the fit."""
        if self.job:
            return 1.0
        return self.calibration.progress if self.calibration and not self.refusal else None

    @property
    def same_person(self) -> bool:
        """Whether a newcomer is known to be no other than the wearer: the first to come, or one who sat or stood."""
        return not self.started or (SENSORS[self.signal].worn and self.presence.changed_in_view)

    def successor(self) -> Wearer:
        """What is known of whoever follows. A name is kept only where it cannot be an earlier wearer's."""
        if self.presence.changed_in_view and self.same_person:
            return Wearer(participant=self.wearer.participant, posture=None)
        return NOBODY if self.monitored else self.wearer

    def configure(self, settings: Settings) -> None:
        """Use these settings from now on."""
        self._settings = settings
        if self.started:
            self.journal.note("settings", settings.model_dump_json())
        self.journal.recording &= settings.record
        if self.monitor:
            self.monitor.threshold = settings.threshold

    def calibrate(self, now_s: float) -> None:
        """Drop any baseline and start gathering."""
        self.cancel()
        if not self.started:
            self.journal.start()
            self.journal.note("settings", self._settings.model_dump_json())
            self.started, self._windower = True, Windower(self.signal)  # the recording must hold all that it sees
        self.asked_s = now_s
        self._gather_afresh()
        self.journal.note("calibration", "Calibration started")
        self._fitter.warm(self._settings.model)

    def cancel(self) -> None:
        """Drop any baseline, and any work towards one."""
        if self.job:
            self.job.cancelled = True
        self.calibration = self.job = self.monitor = self.refusal = None
        self._backlog.clear()

    def close(self) -> None:
        """The wearer has gone."""
        self.cancel()
        self.journal.closed = True

    def push(self, rows: Array, *, now_s: float, headset: bool | None) -> float | None:
        """Take the steering signal's rows, each followed by the ride's intensity and the station's time.

        If someone else has come, return the time at which they did.
        """
        windows, arrival_s = self._windower.push(rows[:, :-2], rows[:, -2]), None
        for index, window in enumerate(zip(windows.t_s.tolist(), windows.pause, windows.body.tolist(), strict=True)):
            t_s, self.pause, _ = window
            if (not self.started and self.pause not in ABSENT) or self.presence.is_newcomer(
                window, now_s, worn=bool(headset), brief_s=self._settings.brief_lift_s
            ):
                windows, arrival_s, rows = windows[:index], t_s - SPAN_S - 0.02, rows[rows[:, 0] < t_s]
                break
        if self.started and len(rows):
            self.journal.samples(self.signal, rows)
        if not len(windows):
            return arrival_s
        if self.calibration:
            windows = self._gather(self.calibration, windows)
        if headset is not False and (self.job or self.monitor):
            self._backlog.append(windows)
            self._score()
        return arrival_s

    def _gather(self, calibration: Calibration, windows: Windows) -> Windows:
        rest = calibration.add(windows)
        if not calibration.pause and (not self.refusal or calibration.progress > 0.5):
            self._fitter.warm(self._settings.model)
        if calibration.progress == 1 or calibration.hopeless:
            try:
                self.job = Job(calibration.finish(), self.signal, self._settings.model, self._fitted)
            except InputError as error:
                self._gather_afresh(str(error))
            else:
                self.calibration = self.refusal = None
                self.journal.outline(self.job.windows.sway_mm)
                self._fitter.submit(self.job)
        return rest

    def _gather_afresh(self, refusal: str | None = None) -> None:
        duration_s = getattr(self._settings, SENSORS[self.signal].setting)
        self.calibration, self.refusal = Calibration(self.signal, duration_s), refusal
        self._backlog.clear()
        if refusal:
            self.journal.note("calibration", refusal)

    def _fitted(self, baseline: Baseline | None) -> None:
        self.job = None
        if baseline is None:
            self._gather_afresh("The fit failed twice; the service's log has the cause.")
            return
        self.monitor, self.monitored = Monitor(baseline, threshold=self._settings.threshold), True
        self.journal.model(baseline)
        self._score()

    def _score(self) -> None:
        # What arrived during the fit is scored too, so that the result does not depend on how long it took.
        if self.monitor and self._backlog:
            windows = Windows.join(list(self._backlog)) if len(self._backlog) > 1 else self._backlog[0]
            self._backlog.clear()
            for reading in self.monitor.score(windows):
                self._report(reading)
