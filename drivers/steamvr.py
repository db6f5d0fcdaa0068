"""Head pose and presence from SteamVR, for games that cannot be modified."""

import ctypes
import logging
import math
from collections.abc import Iterator
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np

from sealegs.detector.types import InputError

from .extras import extra
from .source import Batch, Fault, Feedback, Source, Update, Worn, ticks

POLL_HZ = 60  # a Windows timer ticks 64 times a second
POLLS_A_BATCH = 6
EXIT_S = 15.0  # time for SteamVR to close, since an overlay that connects too soon would start it again
SHOW_S = 6.0

CLOSED = "SteamVR has closed: waiting for it to start again"
ALERT = "You are swaying more than before. Slow down, or take a break."
READY = "Sealegs is calibrated and watching your sway."

log = logging.getLogger(__name__)


class SteamVR(Source):
    """Runs beside any SteamVR game, and shows calibration and alerts in the headset.

    Raises:
        InputError: The `steamvr` extra is not installed.
    """

    name = "steamvr"
    signal = "head"
    note = "SteamVR: alerts show in the headset, but Sealegs cannot change the game's speed."

    def __init__(self) -> None:
        try:
            self._vr = extra("openvr", "steamvr")
        except OSError as error:
            raise InputError(f"the OpenVR library does not load on this computer: {error}") from None

    def stream(self, stop: Event) -> Iterator[Update]:
        system = self._connect()
        try:
            yield from self._poll(system, stop)
        finally:
            self._vr.shutdown()
        if not stop.is_set():
            yield Worn(None)
            yield Fault(CLOSED)
            stop.wait(EXIT_S)
            raise InputError(CLOSED)

    def _connect(self) -> Any:
        vr = self._vr
        try:
            # Connecting as an overlay would launch SteamVR. A background application fails instead, so it goes first.
            vr.init(vr.VRApplication_Background)
            vr.shutdown()
            return vr.init(vr.VRApplication_Overlay)
        except vr.OpenVRError as error:
            raise InputError(f"SteamVR is not running, or has no headset: start it ({type(error).__name__})") from None

    def _poll(self, system: Any, stop: Event) -> Iterator[Update]:
        """Yield updates until `stop` is set or SteamVR quits."""
        vr, headset = self._vr, self._vr.k_unTrackedDeviceIndex_Hmd
        poses, event, banner = (vr.TrackedDevicePose_t * 1)(), vr.VREvent_t(), Banner(vr)
        worn: bool | None = None
        rows = []
        for count in ticks(stop, 1 / POLL_HZ):
            system.getDeviceToAbsoluteTrackingPose(vr.TrackingUniverseStanding, 0, poses)
            now_s, pose = perf_counter(), poses[headset]
            if pose.bPoseIsValid and pose.eTrackingResult == vr.TrackingResult_Running_OK:
                rows.append(head_row(now_s, pose.mDeviceToAbsoluteTracking.m))
            if count % POLLS_A_BATCH:
                continue
            while system.pollNextEvent(event):
                if event.eventType == vr.VREvent_Quit:
                    system.acknowledgeQuit_Exiting()
                    return
            level = system.getTrackedDeviceActivityLevel(headset)
            # Half a second without activity is not yet an answer: SteamVR goes on to say idle if the headset is off.
            if level != vr.k_EDeviceActivityLevel_UserInteraction_Timeout:
                known = level != vr.k_EDeviceActivityLevel_Unknown
                was, worn = worn, level == vr.k_EDeviceActivityLevel_UserInteraction if known else None
                if worn != was:
                    yield Worn(worn)
            if rows:
                yield Batch("head", np.array(rows))
            elif worn is not False:
                yield Fault("SteamVR is not tracking the headset")
            rows = []
            banner.update(self.feedback, now_s)


def head_row(time_s: float, m: Any) -> list[float]:
    """A head row from OpenVR's 3×4 pose. Its z points backward, and that of Unity and the detector forward."""
    pitch = math.asin(max(-1.0, min(1.0, m[1][2])))
    angles = pitch, math.atan2(-m[0][2], m[2][2]), math.atan2(m[1][0], m[1][1])
    return [time_s, m[0][3], m[1][3], -m[2][3], *(math.degrees(angle) % 360 for angle in angles)]


class Banner:
    """One line below the centre of view, shown for a few seconds when there is news."""

    def __init__(self, vr: Any) -> None:
        self._vr = vr
        self._overlays: dict[str, int] = {}  # one for each text, since uploading again flickers and in time fails
        self._news: str | None = None
        self._shown: str | None = None
        self._until_s = 0.0
        self._broken = False

    def update(self, feedback: Feedback, now_s: float) -> None:
        """Show what has changed, and hide what has had its time."""
        if feedback.alerting:
            self._tell(ALERT, now_s)
        elif feedback.state == "calibrating":
            percent = 25 * min(3, int(4 * (feedback.progress or 0)))
            self._tell(f"Sealegs is calibrating while you play: {percent}%", now_s)
        elif feedback.state == "monitoring":
            if self._news == ALERT:
                self._news, self._until_s = READY, now_s
            self._tell(READY, now_s)
        wanted = self._news if now_s < self._until_s else None
        if wanted == self._shown or self._broken:
            return
        try:
            if self._shown:
                self._vr.VROverlay().hideOverlay(self._overlays[self._shown])
            if wanted:
                self._vr.VROverlay().showOverlay(self._overlay(wanted))
            self._shown = wanted
        except self._vr.OpenVRError as error:
            self._broken = True
            log.warning("SteamVR refused the overlay (%s), so nothing will show in the headset", type(error).__name__)

    def _tell(self, text: str, now_s: float) -> None:
        if text != self._news:
            self._news, self._until_s = text, now_s + SHOW_S

    def _overlay(self, text: str) -> int:
        if text not in self._overlays:
            vr, api = self._vr, self._vr.VROverlay()
            handle = self._overlays[text] = api.createOverlay(f"sealegs.banner{len(self._overlays)}", "Sealegs")
            pixels, width, height = _picture(text)
            api.setOverlayRaw(handle, ctypes.create_string_buffer(pixels, len(pixels)), width, height, 4)
            api.setOverlayWidthInMeters(handle, width / 900)
            ahead = vr.HmdMatrix34_t((1, 0, 0, 0), (0, 1, 0, -0.3), (0, 0, 1, -1.5))
            api.setOverlayTransformTrackedDeviceRelative(handle, vr.k_unTrackedDeviceIndex_Hmd, ahead)
        return self._overlays[text]


def _picture(text: str) -> tuple[bytes, int, int]:
    """The text on a dark strip, as RGBA bytes with their width and height."""
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.load_default(32)
    strip = Image.new(
        "RGBA", (round(font.getlength(text)) + 48, 64), (130, 50, 0, 230) if text == ALERT else "#101820d0"
    )
    ImageDraw.Draw(strip).text((24, 32), text, "white", font, "lm")
    return strip.tobytes(), *strip.size
