"""A live estimate of the wearer's sickness rating, from the ride's motion and their own reports.

rating = susceptibility × dose + offset. Motion builds the dose and rest drains it. A Kalman filter lets each
report correct the susceptibility, which lasts, and the offset, which fades.
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from operator import attrgetter
from typing import Any, Generic, TypeVar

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

BLOCK_ROWS = 8192  # which fit the cache

Value = TypeVar("Value", float, Array)
_CORRECTED = ("susceptibility", "variance", "offset", "offset_variance", "covariance")  # what a report changes
_STATE = ("fast", "slow", "dose", *_CORRECTED)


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
    squares = np.fmin(np.fmax(np.abs(motion[..., 1:7]), 0), 1e6) ** 2
    strength = np.sqrt(squares[..., :3].sum(axis=-1) + squares[..., 3:].sum(axis=-1) / TURN_DEG_S**2)
    return np.asarray(np.minimum(strength, STRONGEST) ** EXPONENT)


def _step(value: Value, kept: Value, added: Value) -> Value:
    return value * kept + added


def _steps(value: Array, kept: Array, added: Array) -> Array:
    """The value after each of many `_step`s in a row. Each pass doubles the steps that an element stands for."""
    kept, added, reach = kept.copy(), added.copy(), 1
    while reach < len(kept):
        added[reach:] += added[:-reach] * kept[reach:]
        kept[reach:] *= kept[:-reach]
        reach *= 2
    return _step(value, kept, added)


class Filter(Generic[Value]):
    """The model, in plain arithmetic, so that it runs on one wearer's floats or on arrays of many rides."""

    def __init__(self, constants: Constants, zero: Value) -> None:
        self.constants = constants
        self.susceptibility: Value = zero + 1.0
        self.variance: Value = zero + constants.susceptibility_sd**2
        self.fast: Value = zero
        self.slow: Value = zero
        self.dose: Value = zero
        self.offset: Value = zero
        self.offset_variance: Value = zero + 0.2 * constants.offset_sd**2
        self.covariance: Value = zero

    def advance(self, elapsed_s: Value, drive: Value) -> None:
        """Let time pass under a steady drive."""
        self.fade(*self.build(elapsed_s, drive, _step))

    def build(
        self, elapsed_s: Value, drive: Value, step: Callable[[Value, Value, Value], Value]
    ) -> tuple[Value, Value]:
        """Advance the dose, which no report changes. Return the arguments of the `fade` that goes with it."""
        fitted = self.constants
        fast, slow = math.e ** (-elapsed_s / fitted.fast_s), math.e ** (-elapsed_s / SLOW_S)
        self.fast, self.slow = step(self.fast, fast, drive * (1 - fast)), step(self.slow, slow, drive * (1 - slow))
        self.dose = fitted.gain * ((1 - SLOW_SHARE) * self.fast + SLOW_SHARE * self.slow)
        kept = math.e ** (-elapsed_s / fitted.offset_s)
        return kept, fitted.offset_sd**2 * (0.2 + 0.08 * self.dose) * (1 - kept**2)

    def fade(self, kept: Value, doubt: Value) -> None:
        """Keep a share of the offset, and add to its variance."""
        self.offset, self.covariance = self.offset * kept, self.covariance * kept
        self.offset_variance = self.offset_variance * kept**2 + doubt

    def report(self, fms: Value, given: Value) -> None:
        """Take the wearer's own rating where `given` is 1, and nothing where it is 0."""
        mean, spread = self.belief()
        lasting = self.variance * self.dose + self.covariance
        fading = self.covariance * self.dose + self.offset_variance
        trust = given / spread**2
        self.susceptibility = self.susceptibility + trust * lasting * (fms - mean)
        self.offset = self.offset + trust * fading * (fms - mean)
        self.variance = self.variance - trust * lasting**2
        self.covariance = self.covariance - trust * lasting * fading
        self.offset_variance = self.offset_variance - trust * fading**2

    def belief(self) -> tuple[Value, Value]:
        """Mean and standard deviation of the rating that the wearer would give now, not yet held to the scale."""
        variance = self.variance * self.dose**2 + 2 * self.covariance * self.dose + self.offset_variance
        return self.susceptibility * self.dose + self.offset, (variance + REPORT_SD**2) ** 0.5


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
        mean, spread = self._filter.belief()
        reach = self._filter.constants.reach * spread
        return Estimate(*(round(min(HIGHEST_FMS, max(0.0, each)), 2) for each in (mean, mean - reach, mean + reach)))

    @property
    def susceptibility(self) -> tuple[float, float]:
        """Mean and variance, where 1 is the average wearer."""
        return self._filter.susceptibility, self._filter.variance

    def state(self) -> dict[str, float | None]:
        """All that has been learned, and the last row's time, as plain JSON."""
        return {name: float(getattr(self._filter, name)) for name in _STATE} | {"last_s": self._last_s}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`. If the motion's clock has changed since, call `rest` next."""
        vars(self._filter).update({name: float(state[name]) for name in _STATE})
        self._last_s = state["last_s"]

    def recall(self, mean: float, variance: float) -> None:
        """Start from an earlier day's susceptibility, trusting it somewhat less."""
        prior = self._filter.constants.susceptibility_sd**2
        self._filter.susceptibility, self._filter.variance = mean, (variance + prior) / 2

    def ride(self, seconds: float, push: float) -> None:
        """Let time pass under a steady `drive`."""
        self._filter.advance(seconds, push)

    def rest(self, seconds: float) -> None:
        """Let time pass with no motion."""
        self.ride(seconds, 0.0)
        self._last_s = None

    def report(self, fms: float) -> None:
        """Take the wearer's own rating."""
        self._filter.report(fms, 1.0)

    def move(self, motion: Array, reports: Array | None = None) -> Array:
        """Take motion rows in rising time order, with a report or NaN for each. Return `fms, low, high` for each."""
        reports = np.full(len(motion), np.nan) if reports is None else reports
        blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(motion), BLOCK_ROWS))
        return np.concatenate(
            [np.empty((0, 3)), *(self._move_block(motion[block], reports[block]) for block in blocks)]
        )

    def _move_block(self, motion: Array, reports: Array) -> Array:
        """As row by row, but only the reports are taken in turn."""
        elapsed_s = np.diff(motion[:, 0], prepend=motion[0, 0] if self._last_s is None else self._last_s)
        gaps = np.flatnonzero(elapsed_s > LONGEST_STEP_S)  # each gets a row of rest before it
        elapsed_s = np.insert(np.minimum(elapsed_s, LONGEST_STEP_S), gaps, elapsed_s[gaps] - LONGEST_STEP_S)
        push, reports = np.insert(drive(motion), gaps, 0), np.insert(reports, gaps, np.nan)
        one, rated = self._filter, np.flatnonzero(~np.isnan(reports))
        each = Filter(one.constants, np.zeros(1))
        each.fast, each.slow = np.array([[one.fast], [one.slow]])
        kept, doubt = each.build(elapsed_s, push, _steps)

        # The fade from the last report before each row, or from the block's start.
        last = np.searchsorted(rated, np.arange(len(push)))
        age, grown = elapsed_s.cumsum() / one.constants.offset_s, _steps(np.zeros(1), kept**2, doubt)
        kept = np.exp(np.append(0, age[rated])[last] - age)
        doubt = grown - np.append(0, grown[rated])[last] * kept**2
        corrected = attrgetter(*_CORRECTED)
        states = [corrected(one)]
        for dose, share, added, fms in np.column_stack([each.dose, kept, doubt, reports])[rated].tolist():
            one.dose = dose
            one.fade(share, added)
            one.report(fms, 1.0)
            states.append(corrected(one))
        last[rated], kept[rated], doubt[rated] = last[rated] + 1, 1, 0
        vars(each).update(zip(_CORRECTED, np.array(states).T[:, last], strict=True))
        each.fade(kept, doubt)
        self.restore({name: getattr(each, name)[-1] for name in _STATE} | {"last_s": float(motion[-1, 0])})
        return np.delete(on_scale(*each.belief(), one.constants), gaps + np.arange(len(gaps)), axis=0)
