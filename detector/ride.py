"""Allowance for swaying with the scene, which healthy people do."""

import math
from bisect import bisect

import numpy as np

from .types import HOP_S, Array

MOST = 1.2  # in log loss: sway about 1.8 times as fast
LEAST = 0.5
MARGIN = 0.4
LEARN_S = 60.0
SETTLE_S = 4.0
GRADES = (0.01, 0.3, 3.0)  # the intensities where a still ride turns gentle, brisk and violent


def intensity(motion: Array) -> Array:
    """How hard each row of motion moves the player: 1 is 1 m/s², or a turn of 30° a second."""
    return np.asarray(np.hypot.reduce(motion[:, 1:4], axis=1) + np.hypot.reduce(motion[:, 4:7], axis=1) / 30)


class Allowance:
    """The excess loss that the ride explains.

    The first minute of each grade of motion gets the full allowance and shows how this wearer responds.
    After that they get their own response, so sway that grows counts. So does sway that outlasts the motion.
    """

    def __init__(self) -> None:
        self._recent = 0.0
        self._seconds = [0.0] * (len(GRADES) + 1)
        self._response = [0.0] * (len(GRADES) + 1)

    def step(self, ride: float, excess: float | None) -> float:
        """Take one window's intensity, and its excess if it was scored. Return the allowance."""
        self._recent = max(ride, self._recent * math.exp(-HOP_S / SETTLE_S))
        grade = bisect(GRADES, self._recent)
        if not grade or excess is None:
            return 0.0
        if self._seconds[grade] < LEARN_S:
            self._seconds[grade] += HOP_S
            self._response[grade] += excess * HOP_S / LEARN_S
            return MOST
        return min(MOST, max(LEAST, self._response[grade] + MARGIN))
