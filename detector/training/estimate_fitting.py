"""Fitting the estimate's constants to rated rides."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
from scipy.optimize import brentq, minimize

from sealegs.detector.estimate import Constants, Filter, drive, on_scale
from sealegs.detector.types import Array

REPORT_EVERY_S = 60.0
START = Constants(gain=5.0, fast_s=16.0, susceptibility_sd=0.35, offset_sd=3.0, offset_s=45.0, reach=1.28)


def report_rows(time_s: Array) -> Array:
    """1 at the first row of each minute, else 0."""
    return (np.diff(time_s // REPORT_EVERY_S, axis=0, prepend=-1) > 0).astype(float)


def fit_constants(rides: Sequence[Array]) -> Constants:
    """Fit to rides of motion columns and then the rating, both with a report a minute and with none."""
    length = int(np.median([len(ride) for ride in rides]))
    rows = np.stack([ride[:length] for ride in rides if len(ride) >= length and np.isfinite(ride[:, 7]).all()], axis=1)
    # Every ride twice over: first with reports, then without.
    steps, drives, ratings = (
        np.tile(a, 2) for a in (np.diff(rows[..., 0], axis=0, prepend=0), drive(rows), rows[..., 7])
    )
    given = np.hstack([report_rows(rows[..., 0]), np.zeros(rows.shape[:2])])

    def beliefs(constants: Constants) -> Array:
        model, history = Filter(constants, np.zeros(steps.shape[1])), []
        for elapsed_s, push, fms, mask in zip(steps, drives, ratings, given, strict=True):
            model.advance(elapsed_s, push)
            if mask.any():
                model.report(fms, mask)
            history.append(model.belief())
        return np.array(history).transpose(1, 0, 2)

    def constants_at(logs: Array) -> Constants:
        return Constants(*np.exp(logs).round(4).tolist(), *astuple(START)[len(logs) :])

    def cost(logs: Array) -> float:
        constants = constants_at(logs)
        mean, spread = beliefs(constants)
        fms, low, high = on_scale(mean, spread, constants).transpose(2, 0, 1)
        # Squared error sets the mean; the interval score sets the spreads, which error alone leaves open.
        interval = high - low + 10 * (np.maximum(0, low - ratings) + np.maximum(0, ratings - high))
        return float(((fms - ratings) ** 2).mean() + 0.5 * interval.mean())

    start = np.log(astuple(START)[:-1])
    simplex = np.vstack([start, start + 0.2 * np.eye(len(start))])
    best = constants_at(
        minimize(cost, start, method="Nelder-Mead", options={"initial_simplex": simplex, "xatol": 0.01}).x
    )
    mean, spread = beliefs(best)

    def overcover(reach: float) -> float:
        _, low, high = on_scale(mean, spread, replace(best, reach=reach)).transpose(2, 0, 1)
        return float(((low <= ratings) & (ratings <= high)).mean() - 0.8)

    return replace(best, reach=round(float(brentq(overcover, 0.01, 10)), 3))
