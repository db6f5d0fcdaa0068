"""A wearer's fitted model, run without PyTorch."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib.resources import files
from typing import Self

import numpy as np
import onnxruntime
import safetensors.numpy
from numpy.typing import NDArray

from .types import SPAN, WINDOW, Array, InputError, Model, SwaySignal
from .windows import Windows, velocity_filter

WEIGHTS = files(__package__) / "weights"
FORMAT = 1
SIDEWAYS_MARGIN = 1.0
SLOW_SHARE = 0.3
_QUARTERS = np.eye(4, dtype=np.float32).repeat(WINDOW // 4, axis=0) * (4 / WINDOW)
_MEAN = np.full(2, 0.5 / WINDOW)

Floats = NDArray[np.float32]
Weights = dict[str, Floats]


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
        final_loss: The mean of the fit's last five training losses.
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

    def inputs(self, sway_mm: Array) -> Floats:
        """What the network sees: velocity, or for the paper's model, centred position."""
        if self.model == "compact":
            series = velocity_filter(self.cutoff_hz) @ sway_mm
        else:
            series = sway_mm[:, SPAN - WINDOW :]
            series = series - series.mean(axis=1, keepdims=True)
        return (series / self.scale).astype(np.float32)

    def losses(self, inputs: Floats, rebuilt: Floats, fidget: Array) -> tuple[Array, Array]:
        """Each window's mean squared error, and each axis's log loss: in its own units, less what turning explains."""
        errors = (rebuilt - inputs).mT
        squares = blend = np.vecdot(errors, errors)
        if self.model == "compact":
            # The error's fast part drifts least between recordings. It misses slow sway, so that is added.
            fast, slow = errors[..., 1:] - errors[..., :-1], inputs.mT @ _QUARTERS
            blend = np.vecdot(fast, fast) ** (1 - SLOW_SHARE) * np.vecdot(slow, slow) ** SLOW_SHARE
        log = np.log(blend * self._own_units + 1e-12)
        return squares @ _MEAN, log - self.fidget_slope * fidget[:, None] if self.fidget_slope else log

    @cached_property
    def _own_units(self) -> Array:
        """Takes sums of squares to means, and undoes the scaling."""
        terms = (WINDOW - 1) ** (1 - SLOW_SHARE) * 4**SLOW_SHARE if self.model == "compact" else WINDOW
        return np.asarray(np.square(self.scale) / terms)

    def excess(self, sideways: float, forward: float, allowance: float = 0.0) -> float:
        """How far one window's log loss lies above the usual and the ride's allowance."""
        sideways, forward = sideways - self.usual[0], forward - self.usual[1]
        if self.signal == "head":
            return (sideways + forward) / 2 - allowance
        # Vision steadies people mostly forward and back; sideways sway is noisier, and counts only if large.
        return max(forward - allowance, sideways - max(allowance, SIDEWAYS_MARGIN))


@dataclass(frozen=True)
class Baseline:
    """What calibration learned about one wearer. It says nothing about anyone else."""

    profile: Profile
    weights: Weights

    def measure(self, windows: Windows) -> tuple[Array, Array]:
        """`Profile.losses` of these windows."""
        inputs = self.profile.inputs(windows.sway_mm)
        return self.profile.losses(inputs, self._session.run(["rebuilt"], {"windows": inputs})[0], windows.fidget)

    def with_unit(self, unit: float) -> Self:
        """A copy whose scores have another scale."""
        return replace(self, profile=replace(self.profile, unit=unit))

    def to_bytes(self) -> bytes:
        """The baseline as a safetensors file, which holds no code."""
        about = json.dumps({"format": FORMAT, **asdict(self.profile)}).encode()
        return safetensors.numpy.save({**self.weights, "profile": np.frombuffer(about, np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote.

        Raises:
            InputError: It is not a baseline, or a newer Sealegs wrote it.
        """
        try:
            weights = safetensors.numpy.load(data)
            about = json.loads(weights.pop("profile").tobytes())
        except (safetensors.SafetensorError, KeyError, ValueError):
            raise InputError("this is not a Sealegs model file") from None
        if about.pop("format") > FORMAT:
            raise InputError("a newer Sealegs saved this model: upgrade to open it")
        return cls(Profile(**{**about, "scale": tuple(about["scale"]), "usual": tuple(about["usual"])}), weights)

    @classmethod
    def population(cls, signal: SwaySignal) -> Self:
        """The shipped start, pre-trained on other people."""
        return cls.from_bytes((WEIGHTS / f"{signal}.safetensors").read_bytes())

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are the game's
        options.enable_cpu_mem_arena = False
        # The shipped graph is the PyTorch model exported without weights; this wearer's fill it.
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in self.weights.values()]
        options.add_external_initializers(list(self.weights), values)
        return onnxruntime.InferenceSession((WEIGHTS / f"{self.profile.model}.onnx").read_bytes(), options)
