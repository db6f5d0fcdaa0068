"""Rolling windows of sway, each judged usable or given the reason why it is not."""

from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .grid import Grid
from .types import EMPTY_KG, RATE_HZ, SPAN, WINDOW, Array, SwaySignal

HEAD_CUTOFF_HZ = 4.0
_UNWEIGHED = 1000.0  # stands in for NaN, which would spread through the resampler's running sum


class Pause(StrEnum):
    """Why a window is not evidence. Recordings store each one's place here, so add only at the end."""

    EMPTY = "Nobody is on the board"
    FLAT = "The signal is flat: the sensor is frozen, or nobody is on it"
    SPIKE = "The sensor's reading jumped"
    LOAD = "The wearer is crouching, stepping or holding on to something"
    STEP = "The wearer is taking a step"
    SHIFT = "The wearer is leaning or shifting their weight"
    LOOKING = "The wearer is looking around"
    WALKING = "The wearer is walking"
    CROUCH = "The wearer is crouching or rising"
    BODY = "Weight or head height differs from the baseline's"


ABSENT = frozenset({Pause.EMPTY, Pause.FLAT, Pause.SPIKE})


@dataclass(frozen=True)
class Windows:
    """Consecutive windows; each array has one entry a window.

    Attributes:
        t_s: Time of the sample that completed it.
        sway_mm: Position right and forward, (n, SPAN, 2).
        pause: A `Pause`, or None if usable.
        body: Weight in kg (NaN if unknown) or head height in mm, which tell one wearer from another.
        fidget: Log power of the head's angular acceleration; 0 on a board.
        ride: Mean intensity of the ride's motion.
    """

    t_s: Array
    sway_mm: Array
    pause: NDArray[np.object_]
    body: Array
    fidget: Array
    ride: Array

    def __len__(self) -> int:
        return len(self.t_s)

    def __getitem__(self, index: slice | NDArray[np.bool_] | list[int]) -> Self:
        return type(self)(*(getattr(self, field.name)[index] for field in fields(self)))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Put batches end to end."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


NO_WINDOWS = Windows(np.empty(0), np.empty((0, SPAN, 2)), np.empty(0, object), *np.empty((3, 0)))


@cache
def velocity_filter(cutoff_hz: float) -> Array:
    """The (WINDOW, SPAN) matrix that takes positions to low-passed velocity per second."""
    taps = SPAN - WINDOW
    smooth = np.sinc(2 * cutoff_hz / RATE_HZ * (np.arange(taps) - (taps - 1) / 2)) * np.hamming(taps)
    kernel = np.convolve(smooth / smooth.sum(), [-RATE_HZ, RATE_HZ])
    return np.array([np.pad(kernel, (row, WINDOW - 1 - row)) for row in range(WINDOW)])


# Mean of a span, and how far its last 0.4 s lie from its first, as one product.
_SUMMARY = np.array([np.full(SPAN, 1 / SPAN), np.r_[-np.ones(16), np.zeros(SPAN - 32), np.ones(16)] / 16])


class Windower:
    """Turns one signal's rows, in rising time order, into ten windows a second."""

    def __init__(self, signal: SwaySignal) -> None:
        self._channels, self._judge = (_board_channels, _board) if signal == "board" else (_head_channels, _head)
        self._grid = Grid()

    def push(self, rows: Array, ride: Array | float = 0.0) -> Windows:
        """Return the windows that these rows complete. `ride` is the ride's intensity at each row."""
        if not len(rows):
            return NO_WINDOWS
        channels = self._channels(rows)
        channels[:, -1] = ride
        t_s, spans = self._grid.push(channels)
        return self._judge(t_s, spans) if len(t_s) else NO_WINDOWS


def _first(tests: dict[Pause, NDArray[np.bool_]]) -> NDArray[np.object_]:
    failed = np.array(list(tests.values()))
    return np.array([*tests, None], object)[np.where(failed.any(axis=0), failed.argmax(axis=0), -1)]


def _bend(position: Array) -> Array:
    return np.abs(position[..., 2:] - 2 * position[..., 1:-1] + position[..., :-2])


def _board_channels(rows: Array) -> Array:
    channels = rows[:, [0, 1, 2, 3, 3]]
    channels[np.isnan(rows[:, 3]), 3] = _UNWEIGHED
    return channels


def _board(t_s: Array, spans: Array) -> Windows:
    series = spans.transpose(0, 2, 1).copy()  # NumPy reduces the last axis many times faster
    low, high = series.min(axis=2), series.max(axis=2)
    mean, shift = (series @ _SUMMARY.T).transpose(2, 0, 1)
    extent, bend = high - low, _bend(series[:, :2]).reshape(len(spans), -1)
    widest, usual_bend = extent[:, :2].max(axis=1), bend.mean(axis=1)
    sideways = np.abs(series[:, 0, 4:] - series[:, 0, :-4]).max(axis=1) * (RATE_HZ / 4)
    pause = _first(
        {
            Pause.EMPTY: (low[:, 2] < EMPTY_KG) | (widest > 800),
            Pause.FLAT: (widest < 0.2) | (extent[:, :2].min(axis=1) < 0.005),
            Pause.SPIKE: (bend.max(axis=1) > np.maximum(3, 16 * usual_bend)) | (usual_bend > 10),
            Pause.LOAD: extent[:, 2] > 0.12 * mean[:, 2],
            Pause.STEP: (extent[:, 0] > 120) & (sideways > 500),
            Pause.SHIFT: (widest > 60) | (np.abs(shift[:, :2]).max(axis=1) > 30),
        }
    )
    weight = np.where(high[:, 2] > _UNWEIGHED / 2, np.nan, mean[:, 2])
    return Windows(t_s, spans[..., :2], pause, weight, np.zeros(len(spans)), mean[:, 3])


def _head_channels(rows: Array) -> Array:
    # The gaze as a vector, since angles wrap at 360°. Its length is a radian, so its speed is in degrees.
    angles = np.radians(rows[:, 4:])
    (sin_pitch, sin_yaw, sin_roll), (cos_pitch, cos_yaw, _) = np.sin(angles).T, np.cos(angles).T
    gaze = np.degrees([sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch, sin_roll])
    return np.concatenate([rows[:, :1], rows[:, 1:4] * 1000, gaze.T, rows[:, :1]], axis=1)


def _head(t_s: Array, spans: Array) -> Windows:
    series = spans.transpose(0, 2, 1).copy()
    mean, shift = (series @ _SUMMARY.T).transpose(2, 0, 1)
    extent = np.ptp(series[:, :3], axis=2)
    turning = series[:, 3:7] @ velocity_filter(HEAD_CUTOFF_HZ).T
    pause = _first(
        {
            Pause.FLAT: extent.max(axis=1) < 0.5,
            Pause.SPIKE: _bend(series[:, :3]).max(axis=(1, 2)) > 15,
            Pause.CROUCH: extent[:, 1] > 60,
            Pause.WALKING: np.hypot(shift[:, 0], shift[:, 2]) > 200,
            Pause.LOOKING: np.sqrt((turning**2).sum(axis=1)).mean(axis=1) > 10,
        }
    )
    fidget = np.log(((turning[..., 1:] - turning[..., :-1]) ** 2).mean(axis=(1, 2)) + 1e-3)
    yaw = np.arctan2(mean[:, 3], mean[:, 4])
    facing = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]]).transpose(2, 0, 1)
    sway = (spans[..., [0, 2]] - mean[:, None, [0, 2]]) @ facing
    return Windows(t_s, sway, pause, mean[:, 1], fidget, mean[:, 7])
