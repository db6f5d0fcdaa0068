"""Rows that are well formed, and yet no use as sway."""

import math

import numpy as np

from sealegs.detector.types import Array

STILL_S = 1.5  # less than a window, so that it is known before a flat one is taken for nobody
NO_POSITION = "The headset gives no position: the ride follows motion and ratings"


class Position:
    """Notices a head that turns and never moves, as with a headset that tracks rotation alone.

    Attributes:
        missing: Whether that is so.
    """

    def __init__(self) -> None:
        self.missing = False
        self._last: list[float] = []
        self._moved = False
        self._moved_s = math.inf

    def fill(self, rows: Array) -> Array:
        """Before time repair: zeros for the position, if there has never been one."""
        if not self._moved and len(rows) and np.isnan(rows[:, 1:4]).all():
            rows = rows.copy()
            rows[:, 1:4] = 0.0
        return rows

    def watch(self, rows: Array) -> None:
        """Take sound rows."""
        last, self._last = self._last or rows[0].tolist(), rows[-1].tolist()
        self._moved_s = min(self._moved_s, last[0])
        if last[1:4] != self._last[1:4]:
            self.missing, self._moved, self._moved_s = False, True, self._last[0]
        elif last[4:] != self._last[4:] and self._last[0] - self._moved_s >= STILL_S:
            self.missing = True
