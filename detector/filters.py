"""From a span of positions to a window of velocity."""

from functools import cache

import numpy as np

from .types import RATE_HZ, SPAN, WINDOW, Array


@cache
def velocity_filter(cutoff_hz: float) -> Array:
    """The (WINDOW, SPAN) matrix that takes positions to low-passed velocity per second."""
    taps = SPAN - WINDOW
    smooth = np.sinc(2 * cutoff_hz / RATE_HZ * (np.arange(taps) - (taps - 1) / 2)) * np.hamming(taps)
    kernel = np.convolve(smooth / smooth.sum(), [-RATE_HZ, RATE_HZ])
    return np.array([np.pad(kernel, (row, WINDOW - 1 - row)) for row in range(WINDOW)])


def noise_mm(sway_mm: Array) -> float:
    """A sensor's own noise, as the white noise that would explain 6 to 9 Hz, where people hardly sway."""
    taper = np.hanning(SPAN)[:, None]
    spectrum = np.fft.rfft((sway_mm - sway_mm.mean(axis=1, keepdims=True)) * taper, axis=1)
    band = np.abs(np.fft.rfftfreq(SPAN, 1 / RATE_HZ) - 7.5) <= 1.5
    return float(np.sqrt(np.median((np.abs(spectrum[:, band]) ** 2).mean(axis=(1, 2))) / (taper**2).sum()))
