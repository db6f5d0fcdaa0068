"""Samples of any rate to a 40 Hz grid, cut into overlapping spans."""

import math

import numpy as np

from .types import HOP, RATE_HZ, SPAN, Array

LONGEST_GAP_S = 0.35
_SLACK_S = 2.5e-6  # so that rounding cannot move a sample across a cell's edge


def cell_means(rows: Array, edges: Array) -> Array:
    """Average the line through `rows` between edges, which also keeps fast sources from aliasing."""
    times, values = rows[:, :1], rows[:, 1:]
    steps, halves = times[1:] - times[:-1], (values[1:] - values[:-1]) * 0.5
    totals = np.add.accumulate(steps * (values[1:] - halves))
    index = rows[1:-1, 0].searchsorted(edges)
    # Each edge's integral is that up to the next row, less the part that lies beyond the edge.
    ends = rows[1:].take(index, axis=0)
    beyond = ends[:, :1] - edges[:, None]
    integral = totals.take(index, axis=0) - beyond * (ends[:, 1:] - (halves / steps).take(index, axis=0) * beyond)
    return np.asarray((integral[1:] - integral[:-1]) * RATE_HZ)


class Grid:
    """Resamples rows in rising time order. Short gaps are bridged; a longer one starts the spans again.

    Attributes:
        due_s: No row before this time can complete a span.
    """

    def __init__(self) -> None:
        self._raw: Array | None = None
        self._cells = np.empty((0, 0))
        self._zero_s = 0.0
        self._made = 0
        self.due_s = -math.inf

    def push(self, rows: Array) -> tuple[Array, Array]:
        """Return the time of the sample that completed each new span, and the spans (n, SPAN, channels)."""
        if self._raw is None:
            self._restart(rows)
        else:
            rows = np.concatenate([self._raw, rows])
        if rows.item(-1, 0) - rows.item(0, 0) <= LONGEST_GAP_S:  # the usual case when live, and quick to see
            return self._extend(rows)
        gaps = np.flatnonzero(rows[1:, 0] - rows[:-1, 0] > LONGEST_GAP_S) + 1
        parts = []
        for number, segment in enumerate(np.split(rows, gaps)):
            if number:
                self._restart(segment)
            parts.append(self._extend(segment))
        times, spans = zip(*parts, strict=True)
        return np.concatenate(times), np.concatenate(spans)

    def _restart(self, rows: Array) -> None:
        self._cells = np.empty((0, rows.shape[1] - 1))
        # Cell k is centred on sample k of a 40 Hz source, so it closes when sample k + 1 arrives.
        self._zero_s, self._made = rows.item(0, 0) - 0.5 / RATE_HZ, 0

    def _extend(self, rows: Array) -> tuple[Array, Array]:
        closed = int((rows.item(-1, 0) - self._zero_s + _SLACK_S) * RATE_HZ)
        ends = range(max(SPAN, self._made + HOP), closed + 1, HOP)
        self.due_s = self._zero_s + (ends.start + HOP * len(ends)) / RATE_HZ - 2 * _SLACK_S
        if not ends:
            self._raw = rows
            return np.empty(0), np.empty((0, SPAN, rows.shape[1] - 1))
        edges = np.arange(self._made, ends[-1] + 1.0) / RATE_HZ + self._zero_s
        cells, times = np.concatenate([self._cells, cell_means(rows, edges)]), rows[:, 0]
        closers = times[:-1].searchsorted(edges[ends[0] - self._made :: HOP] - _SLACK_S)
        self._raw, self._cells, self._made = rows[closers.item(-1) - 1 :].copy(), cells[-SPAN:].copy(), ends[-1]
        stops = range(len(cells) - HOP * (len(ends) - 1), len(cells) + 1, HOP)
        return times[closers], np.array([cells[stop - SPAN : stop] for stop in stops])
