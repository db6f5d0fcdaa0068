"""What Sealegs draws over a SteamVR game: a vignette, and words."""

import ctypes
import logging
from contextlib import suppress
from typing import Any

import numpy as np

from sealegs.detector.comfort import NARROWEST

from .notices import URGENT

VIGNETTE_PER_S = 0.2
# At its narrowest the ring is this wide, a metre ahead: 143 degrees, which is more than most headsets show.
RING_M, CLEAR_M, DARK_M, RING_PIXELS = 6.0, 0.5, 0.9, 512

Picture = tuple[bytes, int, int]  # RGBA, width and height

log = logging.getLogger(__name__)


class Overlays:
    """Each picture is uploaded once, to an overlay of its own, since uploading again flickers and in time fails."""

    def __init__(self, vr: Any) -> None:
        self._vr = vr
        self._strips: dict[str, int] = {}
        self._ring: int | None = None
        self._text: str | None = None
        self._vignette = 0.0
        self.working = True

    def show(self, text: str | None, vignette: float, step_s: float) -> None:
        """Show this text or none, and move the vignette towards this value. A refusal is logged, and ends it all."""
        most = VIGNETTE_PER_S * step_s
        vignette = min(self._vignette + most, max(self._vignette - most, vignette))
        try:
            if self.working and text != self._text:
                self._say(text)
            if self.working and vignette != self._vignette:
                self._narrow(vignette)
        except self._vr.OpenVRError as error:
            self.working = False
            log.warning("SteamVR refused the overlay (%s), so nothing will show in the headset", type(error).__name__)
            self._clear()

    def _say(self, text: str | None) -> None:
        api = self._vr.VROverlay()
        if text and text not in self._strips:
            picture = strip(text)
            handle = self._strips[text] = self._create(f"text{len(self._strips)}", picture, y_m=-0.3, ahead_m=1.5)
            api.setOverlayWidthInMeters(handle, picture[1] / 900)
            api.setOverlaySortOrder(handle, 1)  # over the ring, which is nearer
        if self._text:
            api.hideOverlay(self._strips[self._text])
        if text:
            api.showOverlay(self._strips[text])
        self._text = text

    def _narrow(self, vignette: float) -> None:
        api, share = self._vr.VROverlay(), min(1.0, vignette / NARROWEST)
        if self._ring is None:
            self._ring = self._create("vignette", ring(), y_m=0, ahead_m=1)
        api.setOverlayAlpha(self._ring, min(1.0, 2 * share))
        api.setOverlayWidthInMeters(self._ring, RING_M * (2 - share))
        if not vignette:
            api.hideOverlay(self._ring)
        elif not self._vignette:
            api.showOverlay(self._ring)
        self._vignette = vignette

    def _create(self, key: str, picture: Picture, *, y_m: float, ahead_m: float) -> int:
        vr, api = self._vr, self._vr.VROverlay()
        pixels, width, height = picture
        handle: int = api.createOverlay(f"sealegs.{key}", "Sealegs")
        api.setOverlayRaw(handle, ctypes.create_string_buffer(pixels, len(pixels)), width, height, 4)
        place = vr.HmdMatrix34_t((1, 0, 0, 0), (0, 1, 0, y_m), (0, 0, 1, -ahead_m))
        api.setOverlayTransformTrackedDeviceRelative(handle, vr.k_unTrackedDeviceIndex_Hmd, place)
        return handle

    def _clear(self) -> None:
        """Leave nothing stuck in front of the wearer's eyes."""
        for handle in filter(None, (self._ring, *self._strips.values())):
            with suppress(self._vr.OpenVRError):
                self._vr.VROverlay().hideOverlay(handle)


def ring() -> Picture:
    """Black, with a clear middle that fades into it."""
    across_m = np.linspace(-RING_M / 2, RING_M / 2, RING_PIXELS)
    dark = np.clip((np.hypot(across_m, across_m[:, None]) - CLEAR_M) / (DARK_M - CLEAR_M), 0, 1)
    pixels = np.zeros((RING_PIXELS, RING_PIXELS, 4), np.uint8)
    pixels[..., 3] = np.round(255 * dark**2 * (3 - 2 * dark))
    return pixels.tobytes(), RING_PIXELS, RING_PIXELS


def strip(text: str) -> Picture:
    """The text's lines, centred on a dark ground."""
    from PIL import Image, ImageDraw, ImageFont

    font, lines = ImageFont.load_default(32), text.splitlines()
    width = round(max(map(font.getlength, lines))) + 48
    image = Image.new("RGBA", (width, 20 + 44 * len(lines)), "#823200e6" if text in URGENT else "#101820d0")
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((width / 2, 32 + 44 * number), line, "white", font, "mm")
    return image.tobytes(), *image.size
