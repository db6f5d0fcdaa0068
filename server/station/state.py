"""What a station's state is, and why."""

from sealegs.detector.monitor import Reading
from sealegs.drivers.source import Source
from sealegs.server.protocol import State

from .feed import SILENT_S, Feed
from .session import Session


def state_of_reading(reading: Reading) -> tuple[State, str | None]:
    """At the moment of a reading."""
    return "paused" if reading.pause else "monitoring", reading.pause


def state_of(
    session: Session, feed: Feed | None, reading: Reading | None, *, headset: bool | None, now_s: float
) -> tuple[State, str | None]:
    """At any other moment. `feed` is the steering signal's, and `reading` the newest."""
    if session.job:
        return "calibrating", f"Fitting the model: {session.job.progress:.0%}"
    trouble = feed.trouble(now_s) if feed else "No samples are arriving"
    expected = (session.started and headset is not False) or (feed and isinstance(feed.sender, Source))
    just_asked = now_s - session.asked_s < SILENT_S and not (feed and feed.fault)
    if trouble and expected and not just_asked:
        return "fault", trouble
    if headset is False and not (session.early and session.calibration):
        return "paused" if session.started else "idle", "The headset is off"
    if session.refusal:
        return "fault", f"{session.refusal} Trying again."
    if session.calibration:
        return "calibrating", session.calibration.pause
    if not session.monitor:
        return "idle", "Calibration was cancelled" if session.started else session.pause or "Waiting for a wearer"
    if reading is None or feed is None or (feed.newest_s or 0) - reading.t_s > 0.5:
        return "paused", "Waiting for an unbroken window of samples"
    return state_of_reading(reading)
