"""Samples of any rate to a 40 Hz grid, cut into overlapping spans."""

import numpy as np

from .types import HOP, RATE_HZ, SPAN, Array

LONGEST_GAP_S = 0.35
_SLACK = 1e-4  # of a grid step, so that rounding cannot move a sample across a cell's edge
_OFFSETS = np.arange(SPAN)


def cell_means(rows: Array, edges: Array) -> Array:
    """Average the line through `rows` between edges, which also keeps fast sources from aliasing."""
    times, values = rows[:, :1], rows[:, 1:]
    steps = times[1:] - times[:-1]
    areas = steps * (values[1:] + values[:-1]) / 2
    index = np.searchsorted(times[1:-1, 0], edges)
    into = edges[:, None] - times[index]
    slope = (values[index + 1] - values[index]) / steps[index]
    integral = (areas.cumsum(axis=0) - areas)[index] + into * (values[index] + slope * into / 2)
    return np.asarray((integral[1:] - integral[:-1]) * RATE_HZ)


class Grid:
    """Resamples rows in rising time order. Short gaps are bridged; a longer one starts the spans again."""

    def __init__(self) -> None:
        self._raw: Array | None = None
        self._cells = np.empty((0, 0))
        self._origin_s = 0.0
        self._made = 0

    def push(self, rows: Array) -> tuple[Array, Array]:
        """Return the time of the sample that completed each new span, and the spans (n, SPAN, channels)."""
        if self._raw is None:
            self._restart(rows)
        else:
            rows = np.concatenate([self._raw, rows])
        gaps = np.flatnonzero(rows[1:, 0] - rows[:-1, 0] > LONGEST_GAP_S) + 1
        if not len(gaps):
            return self._extend(rows)
        parts = []
        for number, segment in enumerate(np.split(rows, gaps)):
            if number:
                self._restart(segment)
            parts.append(self._extend(segment))
        times, spans = zip(*parts, strict=True)
        return np.concatenate(times), np.concatenate(spans)

    def _restart(self, rows: Array) -> None:
        self._cells = np.empty((0, rows.shape[1] - 1))
        self._origin_s, self._made = float(rows[0, 0]), 0

    def _extend(self, rows: Array) -> tuple[Array, Array]:
        # Cell k is centred on sample k of a 40 Hz source, so it closes when sample k + 1 arrives.
        position = (rows[:, 0] - self._origin_s) * RATE_HZ + 0.5 + _SLACK
        ends = np.arange(max(SPAN, self._made + HOP), int(position[-1]) + 1, HOP)
        if not len(ends):
            self._raw = rows
            return np.empty(0), np.empty((0, SPAN, rows.shape[1] - 1))
        edges = self._origin_s + (np.arange(self._made, ends[-1] + 1) - 0.5) / RATE_HZ
        cells = np.concatenate([self._cells, cell_means(rows, edges)])
        closers = np.searchsorted(position, ends)
        self._raw, self._cells, self._made = (rows[closers[-1] - 1 :].copy(), cells[-SPAN:].copy(), int(ends[-1]))
        return rows[closers, 0], cells[(ends - ends[-1] + len(cells) - SPAN)[:, None] + _OFFSETS]
