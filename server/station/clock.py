"""Mapping a source's own time onto its station's clock."""

from collections import deque

import numpy as np

from sealegs.detector.types import Array

MEMORY_S = 3.0  # at 0.5% drift, a ceramic resonator's worst, the offset is then at most 15 ms old


class SourceClock:
    """Follows the offset between the clocks by the least delayed of the recent batches."""

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()
        self._newest = -np.inf

    def restart(self) -> None:
        """Forget the offset, because the source's clock has jumped."""
        self._offsets.clear()

    def map(self, own_s: Array, arrival_s: float) -> Array:
        """Station times, never falling, for a batch that arrived at `arrival_s`."""
        offset = arrival_s - float(own_s[-1])
        while self._offsets and self._offsets[-1][1] >= offset:
            self._offsets.pop()
        self._offsets.append((arrival_s, offset))
        while self._offsets[0][0] < arrival_s - MEMORY_S:
            self._offsets.popleft()
        mapped = np.maximum(own_s + self._offsets[0][1], self._newest)
        self._newest = float(mapped[-1])
        return np.asarray(mapped)
