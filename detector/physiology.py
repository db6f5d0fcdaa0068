"""One number from a few seconds of a physiological signal, for display."""

import numpy as np

from .types import Array, Physiology

REFRACTORY_S = 0.3


def summarise(signal: Physiology, rows: Array) -> float | None:
    """Beats a minute, mean conductance, or the EEG's median amplitude. None if the rows cannot tell."""
    if len(rows) < 3:
        return None
    if signal == "ecg":
        return heart_rate(rows[:, 0], rows[:, 1])
    return float(np.median(rows[:, 1:].std(axis=0)) if signal == "eeg" else rows[:, 1].mean())


def heart_rate(time_s: Array, ecg: Array) -> float | None:
    """From the steepest slopes, which are the QRS complexes whichever way round the leads are."""
    # A lag of 20 ms spans half a complex, and cancels 50 Hz hum.
    lag = max(1, round(0.02 * len(time_s) / (time_s[-1] - time_s[0])))
    slope = np.abs(ecg[lag:] - ecg[:-lag])
    steep_s = time_s[lag:][slope > 0.6 * np.quantile(slope, 0.995)] if len(slope) else slope
    intervals = np.diff(steep_s[np.diff(steep_s, prepend=-np.inf) > REFRACTORY_S / 2])
    intervals = intervals[(intervals > REFRACTORY_S) & (intervals < 2)]
    if len(intervals) < 3 or np.median(np.abs(intervals / np.median(intervals) - 1)) > 0.15:
        return None
    return float(60 / np.median(intervals))
