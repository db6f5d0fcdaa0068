"""Rolling windows of sway, each judged usable or given the reason why it is not."""

import math
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cache
from typing import NamedTuple, Self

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
    RECENTRED = "The view was recentred, or tracking jumped"


# An empty board that sends no weight looks like spikes.
ABSENT = frozenset({Pause.EMPTY, Pause.FLAT, Pause.SPIKE})


@dataclass(slots=True)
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


_MEAN_AND_SHIFT = np.array([np.full(SPAN, 1 / SPAN), np.r_[-np.ones(16), np.zeros(SPAN - 32), np.ones(16)] / 16]).T


class _Channel(NamedTuple):
    """One channel over one span. `shift` is from its first 0.4 s to its last; a bend is a second difference."""

    mean: float
    shift: float
    low: float
    high: float
    sharpest_bend: float
    total_bend: float


def _summarise(series: Array) -> Array:
    """The fields of `_Channel`, along the last axis of (n, channels, SPAN). Live, each call here costs its overhead."""
    summary, steps = np.empty((*series.shape[:2], len(_Channel._fields))), series[..., 1:] - series[..., :-1]
    bends = np.abs(steps[..., 1:] - steps[..., :-1])
    summary[..., :2] = series @ _MEAN_AND_SHIFT
    np.minimum.reduce(series, axis=2, out=summary[..., 2])
    np.maximum.reduce(series, axis=2, out=summary[..., 3])
    np.maximum.reduce(bends, axis=2, out=summary[..., 4])
    np.add.reduce(bends, axis=2, out=summary[..., 5])
    return summary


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


def _board_channels(rows: Array) -> Array:
    channels = np.empty((len(rows), 5))
    channels[:, :3] = rows[:, :3]
    np.fmin(rows[:, 3], _UNWEIGHED, out=channels[:, 3])
    return channels


def _board(t_s: Array, spans: Array) -> Windows:
    summary = _summarise(spans.transpose(0, 2, 1).copy())  # NumPy reduces a last, unbroken axis many times faster
    judged = [[_Channel(*channel) for channel in window[:3]] for window in summary.tolist()]
    pause = np.fromiter((_board_pause(*window) for window in judged), object)
    weight = np.array([math.nan if load.high > _UNWEIGHED / 2 else load.mean for _, _, load in judged])
    return Windows(t_s, spans[..., :2], pause, weight, np.zeros(len(spans)), summary[:, 3, 0])


def _board_pause(lr: _Channel, fb: _Channel, load: _Channel) -> Pause | None:
    narrowest, widest = sorted((lr.high - lr.low, fb.high - fb.low))
    usual_bend = (lr.total_bend + fb.total_bend) / (2 * (SPAN - 2))
    if load.low < EMPTY_KG or widest > 800:
        return Pause.EMPTY
    if widest < 0.2 or narrowest < 0.005:
        return Pause.FLAT
    if max(lr.sharpest_bend, fb.sharpest_bend) > max(3, 16 * usual_bend) or usual_bend > 10:
        return Pause.SPIKE
    if load.high - load.low > 0.12 * load.mean:
        return Pause.LOAD
    if lr.high - lr.low > 120 and lr.sharpest_bend > 4:  # onto one foot, more abruptly than sway can
        return Pause.STEP
    return Pause.SHIFT if widest > 60 or max(abs(lr.shift), abs(fb.shift)) > 30 else None


def _head_channels(rows: Array) -> Array:
    # The gaze as a vector, since angles wrap at 360°. Its length is a radian, so its speed is in degrees.
    angles = np.radians(rows[:, 4:])
    (sin_pitch, sin_yaw, sin_roll), (cos_pitch, cos_yaw, _) = np.sin(angles).T, np.cos(angles).T
    gaze = np.degrees([sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch, sin_roll])
    return np.concatenate([rows[:, :1], rows[:, 1:4] * 1000, gaze.T, rows[:, :1]], axis=1)


def _head(t_s: Array, spans: Array) -> Windows:
    series = spans.transpose(0, 2, 1).copy()
    summary, turning = _summarise(series), series[:, 3:7] @ velocity_filter(HEAD_CUTOFF_HZ).T
    mean, turns = summary[..., 0], np.sqrt((turning**2).sum(axis=1)).mean(axis=1)
    judged = zip(turns.tolist(), summary[:, :3].tolist(), strict=True)
    pause = np.array([_head_pause(turn, *map(_Channel._make, window)) for turn, window in judged], object)
    fidget = np.log(((turning[..., 1:] - turning[..., :-1]) ** 2).mean(axis=(1, 2)) + 1e-3)
    sway = as_faced(spans[..., [0, 2]], np.arctan2(mean[:, 3], mean[:, 4]))
    return Windows(t_s, sway, pause, mean[:, 1], fidget, mean[:, 7])


def as_faced(floor: Array, yaw: Array) -> Array:
    """Paths of x and z, (n, samples, 2), as right and forward of their means for a head at each `yaw` in radians."""
    facing = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]]).transpose(2, 0, 1)
    return np.asarray((floor - floor.mean(axis=1, keepdims=True)) @ facing)


def _head_pause(turn_deg_s: float, x: _Channel, y: _Channel, z: _Channel) -> Pause | None:
    if max(axis.high - axis.low for axis in (x, y, z)) < 0.5:
        return Pause.FLAT
    if max(x.sharpest_bend, y.sharpest_bend, z.sharpest_bend) > 15:
        return Pause.RECENTRED
    if y.high - y.low > 60:
        return Pause.CROUCH
    if math.hypot(x.shift, z.shift) > 200:
        return Pause.WALKING
    return Pause.LOOKING if turn_deg_s > 10 else None
