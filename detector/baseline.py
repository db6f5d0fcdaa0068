"""What calibration learned about a wearer, and how far a window's loss lies from it."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy

from .filters import velocity_filter
from .runtime import WEIGHTS, Autoencoder, Floats, Weights
from .sensors import SENSORS
from .types import SPAN, WINDOW, Array, InputError, Model, SwaySignal

FORMAT = 2
SLOW_SHARE = 0.3
_QUARTERS = np.eye(4, dtype=np.float32).repeat(WINDOW // 4, axis=0) * (4 / WINDOW)
_MEAN = np.full(2, 0.5 / WINDOW)


@dataclass(frozen=True)
class Profile:
    """The constants beside a network's weights.

    Attributes:
        cutoff_hz: Low-pass of the input.
        scale: What each axis is divided by. It comes from the baseline alone.
        usual: Mean log loss of each axis in normal sway.
        body: Median weight in kg or head height in mm, if known.
        fidget_slope: Log loss that one unit of `Windows.fidget` explains.
        unit: The evidence that makes a score of 1.
        final_loss: The loss on the calibration; for the paper's model, the mean of its last five training losses.
    """

    signal: SwaySignal
    model: Model = "compact"
    cutoff_hz: float = 6.0
    scale: tuple[float, float] = (1.0, 1.0)
    usual: tuple[float, float] = (0.0, 0.0)
    body: float | None = None
    fidget_slope: float = 0.0
    unit: float = 1.0
    final_loss: float = 0.0

    def series(self, sway_mm: Array) -> Array:
        """What the network sees, before scaling: velocity, or for the paper's model, centred position."""
        if self.model == "compact":
            return velocity_filter(self.cutoff_hz) @ sway_mm
        series = sway_mm[:, SPAN - WINDOW :]
        return np.asarray(series - series.mean(axis=1, keepdims=True))

    def inputs(self, sway_mm: Array, scales: Array | None = None) -> Floats:
        """What the network sees. `scales` gives each window another wearer's scale."""
        return (self.series(sway_mm) / (self.scale if scales is None else scales[:, None])).astype(np.float32)

    def excess(self, sideways: float, forward: float, allowance: float = 0.0) -> float:
        """How far one window's log loss lies above the usual and the ride's allowance."""
        sideways, forward = sideways - self.usual[0], forward - self.usual[1]
        if (margin := SENSORS[self.signal].sideways_margin) is None:
            return (sideways + forward) / 2 - allowance
        return max(forward - allowance, sideways - max(allowance, margin))


@dataclass(frozen=True)
class Baseline:
    """What calibration learned about one wearer. It says nothing about anyone else."""

    profile: Profile
    network: Autoencoder

    @cached_property
    def method(self) -> object:
        """Equal for baselines whose `losses` differ in nothing but the scale."""
        return self.network, self.profile.cutoff_hz, self.profile.fidget_slope

    def losses(self, sway_mm: Array, fidget: Array, scales: Array | None = None) -> Array:
        """Rows of each window's mean squared error, then each axis's log loss: unscaled, less what turning explains."""
        profile = self.profile
        inputs = profile.inputs(sway_mm, scales)
        errors = (self.network.rebuild(inputs) - inputs).mT
        squares = np.vecdot(errors, errors)
        if profile.model == "compact":
            # The error's fast part drifts least between recordings. It misses slow sway, so that is added.
            fast, slow = errors[..., 1:] - errors[..., :-1], inputs.mT @ _QUARTERS
            blend = (np.vecdot(fast, fast) / (WINDOW - 1)) ** (1 - SLOW_SHARE) * (
                np.vecdot(slow, slow) / 4
            ) ** SLOW_SHARE
        else:
            blend = squares / WINDOW
        log = np.log(blend * np.square(profile.scale if scales is None else scales) + 1e-12)
        return np.column_stack([squares @ _MEAN, log - profile.fidget_slope * fidget[:, None]])

    def having(self, **changes: Any) -> Self:
        """A copy with these fields of its profile changed."""
        return replace(self, profile=replace(self.profile, **changes))

    def to_bytes(self) -> bytes:
        """The baseline as a safetensors file. It holds no code, and its own copy of the weights."""
        about = json.dumps({"format": FORMAT, **asdict(self.profile)}).encode()
        return safetensors.numpy.save({**self.network.weights, "profile": np.frombuffer(about, np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote, in this release or an earlier one.

        Raises:
            InputError: It is not a baseline, or a newer Sealegs wrote it.
        """
        _, profile, weights = _read(data)
        shared = cls.population(profile.signal).network
        return cls(profile, shared if shared.matches(weights) else Autoencoder(profile.model, weights))

    @staticmethod
    @cache
    def population(signal: SwaySignal) -> "Baseline":
        """The shipped network and constants, fitted on other people."""
        _, profile, weights = _read((WEIGHTS / f"{signal}.safetensors").read_bytes())
        return Baseline(profile, Autoencoder(profile.model, weights))


def format_of(data: bytes) -> int:
    """The format of a model file. One below `FORMAT` was scored by an earlier method."""
    return _read(data)[0]


def _read(data: bytes) -> tuple[int, Profile, Weights]:
    try:
        weights = safetensors.numpy.load(data)
        about = json.loads(weights.pop("profile").tobytes())
        if (number := about.pop("format")) <= FORMAT:
            return number, Profile(**about | {name: tuple(about[name]) for name in ("scale", "usual")}), weights
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise InputError("this is not a Sealegs model file") from None
    raise InputError("a newer Sealegs saved this model: upgrade to open it")
