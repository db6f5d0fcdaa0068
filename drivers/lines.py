"""Serial bytes to board samples. No I/O."""

import numpy as np

from sealegs.detector.types import RATE_HZ

from .source import Batch

LONGEST_LINE = 256
LINES_TO_SWITCH = 3


class LineParser:
    """Reads `time_ms,lr_mm,fb_mm[,weight_kg]`, or `lr_mm,fb_mm` at 40 Hz, split anywhere.

    Attributes:
        unread: Bytes since the last good line. Many of them mean a wrong baud rate or format.
        step_s: The recent time between samples, by the board's clock.
    """

    def __init__(self) -> None:
        self._tail = b""
        self._width: int | None = None
        self._odd: list[list[float]] = []
        self._count = 0
        self._last_s = 0.0
        self.unread = 0
        self.step_s = 1 / RATE_HZ

    def feed(self, data: bytes) -> Batch:
        """Return the samples that `data` completes. Any other line is dropped and counted."""
        *lines, tail = (self._tail + data).replace(b"\r", b"\n").split(b"\n")
        self._tail = tail[: LONGEST_LINE + 1]
        lines = [line for line in lines if line]
        offered = len(lines) + len(self._odd)
        rows = []
        for line in lines:
            if len(line) <= LONGEST_LINE and (values := self._values(line)):
                rows += [self._row(settled) for settled in self._settle(values)]
        if rows:
            self.step_s, self._last_s = abs(rows[-1][0] - self._last_s) / len(rows), rows[-1][0]
        self.unread = 0 if rows else self.unread + len(data)
        return Batch("board", np.array(rows).reshape(-1, 4), offered - len(rows) - len(self._odd))

    def _values(self, line: bytes) -> list[float] | None:
        try:
            values = [float(field) for field in line.split(b",")]
        except ValueError:
            return None
        return values if 2 <= len(values) <= 4 else None

    def _settle(self, values: list[float]) -> list[list[float]]:
        # A line that lost a comma looks like another format, so it takes several in a row to switch.
        self._odd = [*(odd for odd in self._odd if len(odd) == len(values)), values]
        if self._width not in (None, len(values)) and len(self._odd) < LINES_TO_SWITCH:
            return []
        settled, self._odd, self._width = self._odd, [], len(values)
        return settled

    def _row(self, values: list[float]) -> list[float]:
        if len(values) == 2:
            self._count += 1
            return [(self._count - 1) / RATE_HZ, *values, np.nan]
        return [values[0] / 1000, *values[1:], np.nan][:4]
