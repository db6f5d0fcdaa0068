"""The standard measures of quiet standing, as Santos and Duarte (2016) compute them."""

from dataclasses import dataclass

import numpy as np

from sealegs.detector.grid import LONGEST_GAP_S
from sealegs.detector.timeline import Timeline
from sealegs.detector.types import EMPTY_KG, Array, InputError


@dataclass(frozen=True)
class Measures:
    """Of the unfiltered centre of pressure, while someone is on the board.

    Attributes:
        area_mm2: Of the 95% prediction ellipse.
        gaps: Breaks of over 0.35 s. The path does not count the distance across one.
    """

    rate_hz: float
    duration_s: float
    area_mm2: float
    velocity_mm_s: float
    mean_frequency_hz: float
    gaps: int


def stretches(rows: Array) -> tuple[list[Array], float]:
    """The unbroken stretches on the board as `time_s, lr_mm, fb_mm`, evenly sampled, and their rate.

    Raises:
        InputError: There is under a second of them.
    """
    rows = Timeline("board").push(rows)
    rows = rows[~(rows[:, 3] < EMPTY_KG), :3]
    steps = np.diff(rows[:, 0])
    if len(rows) < 10 or steps[steps <= LONGEST_GAP_S].sum() < 1:
        raise InputError("there is under a second of someone on the board, at 3 samples a second or more")
    # The mean of the ordinary steps, since rounded stamps make the median a little wrong.
    usual = np.quantile(steps, 0.5, method="lower")
    step_s = max(1e-5, steps[steps < 1.75 * usual].mean())
    parts = [part for part in np.split(rows, np.flatnonzero(steps > LONGEST_GAP_S) + 1) if len(part) > 1]
    return [_even(part, step_s) for part in parts], float(1 / step_s)


def _even(rows: Array, step_s: float) -> Array:
    count = round((rows[-1, 0] - rows[0, 0]) / step_s) + 1
    if count == len(rows):
        return rows
    if count > 20 * len(rows):
        raise InputError("the time stamps are too uneven to have a rate: give --rate")
    time_s = np.linspace(rows[0, 0], rows[-1, 0], max(2, count))
    return np.column_stack([time_s, *(np.interp(time_s, rows[:, 0], rows[:, axis]) for axis in (1, 2))])


def ellipse(points: Array) -> tuple[Array, float]:
    """The covariance, and the factor that makes it the 95% prediction ellipse."""
    n = len(points)
    quantile = (n - 2) / 2 * (0.05 ** (-2 / (n - 2)) - 1)  # F(2, n − 2) has a closed form
    return np.cov(points.T), quantile * 2 * (n - 1) * (n + 1) / (n * (n - 2))


def measure(parts: list[Array], rate_hz: float) -> Measures:
    """Measure what `stretches` returned. The frequency is the longest stretch's."""
    from scipy.signal import welch

    points, longest = np.concatenate(parts)[:, 1:], max(parts, key=len)[:, 1:]
    covariance, factor = ellipse(points)
    path_mm = sum(np.hypot(*np.diff(part[:, 1:], axis=0).T).sum() for part in parts)
    hz, power = welch(longest, rate_hz, nperseg=max(2, len(longest) // 2), axis=0)
    if not power.any():
        raise InputError("the position never changes")
    means = np.trapezoid(hz[:, None] * power, axis=0) / np.maximum(np.trapezoid(power, axis=0), 1e-300)
    return Measures(
        rate_hz=round(rate_hz, 6),
        duration_s=round(len(points) / rate_hz, 6),
        area_mm2=float(np.pi * np.sqrt(max(0, np.linalg.det(covariance))) * factor),
        velocity_mm_s=float(path_mm * rate_hz / len(points)),
        mean_frequency_hz=float(np.average(means, weights=power.sum(axis=0))),
        gaps=len(parts) - 1,
    )
