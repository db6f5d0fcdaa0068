"""Serial bytes to board samples. No I/O."""

import numpy as np

from sealegs.detector.types import EMPTY_KG, RATE_HZ

from .description import Decoder, Description
from .source import Batch

LONGEST_LINE = 256
LINES_TO_SWITCH = 3


class LineSplitter:
    """Bytes, split anywhere, to whole lines, in bounded memory."""

    def __init__(self) -> None:
        self._tail = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that `data` completes. One that is too long comes out as a mark that no format matches."""
        *lines, tail = (self._tail + data).replace(b"\r", b"\n").split(b"\n")
        self._tail = tail[: LONGEST_LINE + 1]
        return [line if len(line) <= LONGEST_LINE else b"?" for line in lines if line]


class LineParser:
    """Reads a description's lines, or else `time_ms,lr_mm,fb_mm[,weight_kg]`, or `lr_mm,fb_mm` at 40 Hz.

    Attributes:
        unread: Bytes since the last good line. Many of them mean a wrong baud rate or format.
        step_s: The recent time between samples, by the board's clock.
    """

    def __init__(self, description: Description | None = None) -> None:
        self._described = description and (description, Decoder(description))
        self._splitter = LineSplitter()
        self._width: int | None = None
        self._odd: list[list[float]] = []
        self._count = 0
        self._last_s = 0.0
        self.unread = 0
        self.step_s = 1 / RATE_HZ

    def feed(self, data: bytes) -> Batch:
        """Return the samples that `data` completes. Any other line is dropped and counted."""
        lines = self._splitter.feed(data)
        offered = len(lines) + len(self._odd)
        if self._described:
            rows = self._described[1].decode(self._described[0].read(lines))
        else:
            plain = [self._row(values) for line in lines for values in self._settle(line)]
            rows = np.array(plain).reshape(-1, 4)
        if len(rows):
            self.step_s, self._last_s = abs(float(rows[-1, 0]) - self._last_s) / len(rows), float(rows[-1, 0])
        self.unread = 0 if len(rows) else self.unread + len(data)
        return Batch("board", rows, offered - len(rows) - len(self._odd))

    def _settle(self, line: bytes) -> list[list[float]]:
        try:
            values = [float(field) for field in line.split(b",")]
        except ValueError:
            return []
        if not 2 <= len(values) <= 4:
            return []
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
        if len(values) == 4 and values[3] < EMPTY_KG:
            values[1:3] = 0, 0  # firmware that divides by no load sends NaN, and that is not a garbled line
        return [values[0] / 1000, *values[1:], np.nan][:4]
