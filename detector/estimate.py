"""A live estimate of the wearer's sickness rating, from the ride's motion and their own reports.

rating = susceptibility × dose + offset. Motion builds the dose and rest drains it. A Kalman filter lets each
report correct the susceptibility, which lasts, and the offset, which fades.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Generic, TypeVar

import numpy as np

from .types import Array

HIGHEST_FMS = 20.0
LONGEST_STEP_S = 2.0  # a row speaks for at most this much of the time before it; the rest counts as rest

# The rides cannot settle these: they are short, share one path, and log turning in two units.
SLOW_S, SLOW_SHARE = 120.0, 0.2
TURN_DEG_S = 100.0  # counts as much as 1 m/s²
EXPONENT = 0.45  # the rides favour less, but then halving the motion would hardly lower the estimate
STRONGEST = 20.0  # m/s²; more is a collision or a teleport
REPORT_SD = 0.4

Value = TypeVar("Value", float, Array)


@dataclass(frozen=True)
class Constants:
    """What is fitted to rated rides.

    Attributes:
        gain: The rating that a steady 1 m/s² brings an average wearer to.
        fast_s: Time constant of the dose's larger part.
        susceptibility_sd: Between wearers, around 1.
        offset_sd: At a dose of 10; it is smaller at rest.
        offset_s: Time constant with which the offset fades.
        reach: The 80% interval's half-width, in standard deviations.
    """

    gain: float
    fast_s: float
    susceptibility_sd: float
    offset_sd: float
    offset_s: float
    reach: float


@cache
def shipped() -> Constants:
    """The constants that `sealegs refit` wrote."""
    return Constants(**json.loads((files(__package__) / "weights" / "estimate.json").read_bytes()))


@dataclass(frozen=True)
class Estimate:
    """A rating on the FMS scale, from 0 to 20, with its 80% interval."""

    fms: float
    low: float
    high: float


def drive(motion: Array) -> Array:
    """How strongly each row of motion builds the dose. An empty cell counts as no motion."""
    squares = np.nan_to_num(motion[..., 1:7]).clip(-1e6, 1e6) ** 2
    strength = np.sqrt(squares[..., :3].sum(axis=-1) + squares[..., 3:].sum(axis=-1) / TURN_DEG_S**2)
    return np.asarray(np.minimum(strength, STRONGEST) ** EXPONENT)


class Filter(Generic[Value]):
    """The model, in plain arithmetic, so that it runs on one wearer's floats or on arrays of many rides."""

    def __init__(self, constants: Constants, zero: Value) -> None:
        self.constants = constants
        self.susceptibility: Value = zero + 1.0
        self.variance: Value = zero + constants.susceptibility_sd**2
        self._fast: Value = zero
        self._slow: Value = zero
        self._dose: Value = zero
        self._offset: Value = zero
        self._offset_variance: Value = zero + 0.2 * constants.offset_sd**2
        self._covariance: Value = zero

    def advance(self, elapsed_s: Value, drive: Value) -> None:
        """Let time pass under a steady drive."""
        fitted = self.constants
        self._fast = drive + (self._fast - drive) * math.e ** (-elapsed_s / fitted.fast_s)
        self._slow = drive + (self._slow - drive) * math.e ** (-elapsed_s / SLOW_S)
        self._dose = fitted.gain * ((1 - SLOW_SHARE) * self._fast + SLOW_SHARE * self._slow)
        kept = math.e ** (-elapsed_s / fitted.offset_s)
        settled = fitted.offset_sd**2 * (0.2 + 0.08 * self._dose)
        self._offset, self._covariance = self._offset * kept, self._covariance * kept
        self._offset_variance = settled + (self._offset_variance - settled) * kept**2

    def report(self, fms: Value, given: Value) -> None:
        """Take the wearer's own rating where `given` is 1, and nothing where it is 0."""
        mean, spread = self.belief()
        lasting = self.variance * self._dose + self._covariance
        fading = self._covariance * self._dose + self._offset_variance
        trust = given / spread**2
        self.susceptibility = self.susceptibility + trust * lasting * (fms - mean)
        self._offset = self._offset + trust * fading * (fms - mean)
        self.variance = self.variance - trust * lasting**2
        self._covariance = self._covariance - trust * lasting * fading
        self._offset_variance = self._offset_variance - trust * fading**2

    def belief(self) -> tuple[Value, Value]:
        """Mean and standard deviation of the rating that the wearer would give now, not yet held to the scale."""
        variance = self.variance * self._dose**2 + 2 * self._covariance * self._dose + self._offset_variance
        return self.susceptibility * self._dose + self._offset, (variance + REPORT_SD**2) ** 0.5


def on_scale(mean: Array, spread: Array, constants: Constants) -> Array:
    """Estimate, low and high, along a new last axis."""
    reach = constants.reach * spread
    return np.stack([mean, mean - reach, mean + reach], axis=-1).clip(0, HIGHEST_FMS)


class Estimator:
    """One wearer's estimate. Fitted on 210 s rides; longer ones and other kinds of motion are extrapolation."""

    def __init__(self, constants: Constants | None = None) -> None:
        self._filter = Filter(constants or shipped(), 0.0)
        self._last_s: float | None = None

    @property
    def estimate(self) -> Estimate:
        """The rating now."""
        mean, spread = np.array(self._filter.belief())
        return Estimate(*on_scale(mean, spread, self._filter.constants).round(2).tolist())

    @property
    def susceptibility(self) -> tuple[float, float]:
        """Mean and variance, where 1 is the average wearer."""
        return self._filter.susceptibility, self._filter.variance

    def recall(self, mean: float, variance: float) -> None:
        """Start from an earlier day's susceptibility, trusting it somewhat less."""
        prior = self._filter.constants.susceptibility_sd**2
        self._filter.susceptibility, self._filter.variance = mean, (variance + prior) / 2

    def rest(self, seconds: float) -> None:
        """Let time pass with no motion."""
        self._filter.advance(seconds, 0.0)
        self._last_s = None

    def report(self, fms: float) -> None:
        """Take the wearer's own rating."""
        self._filter.report(fms, 1.0)

    def move(self, motion: Array, reports: Array | None = None) -> Array:
        """Take motion rows in rising time order, with a report or NaN for each. Return `fms, low, high` for each."""
        beliefs = []
        given = [math.nan] * len(motion) if reports is None else reports.tolist()
        for t_s, push, fms in zip(motion[:, 0].tolist(), drive(motion).tolist(), given, strict=True):
            elapsed_s, self._last_s = 0.0 if self._last_s is None else t_s - self._last_s, t_s
            if elapsed_s > LONGEST_STEP_S:
                self._filter.advance(elapsed_s - LONGEST_STEP_S, 0.0)
            self._filter.advance(min(elapsed_s, LONGEST_STEP_S), push)
            if not math.isnan(fms):
                self.report(fms)
            beliefs.append(self._filter.belief())
        mean, spread = np.array(beliefs).reshape(-1, 2).T
        return on_scale(mean, spread, self._filter.constants)
