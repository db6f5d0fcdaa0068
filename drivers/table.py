"""Delimited text as people save it: any common separator, a preamble, a unit row, empty rows."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat, zip_longest
from pathlib import Path

import charset_normalizer
import numpy as np

from sealegs.detector.types import Array, InputError

LARGEST_FILE = 2**30
PREAMBLE_LINES = 500
_NUMBER = re.compile(r"[-+−]?([\d.,]*\d[.,]?)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")  # but not a spreadsheet's error, such as #DIV/0!
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_UNIT = re.compile(r"[\[(]?([mµuc]?[msv]|sec|seconds|kg|g|n|n[ .·*-]?m+|deg|°|(deg|°)/s|m/s.{0,2}|hz|bpm|-|)[\])]?")


def read_text(path: Path) -> str:
    """The file's text.

    Raises:
        InputError: It is missing, too large, or not text.
    """
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is larger than 1 GB: split it")
        match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not a text file: save it as CSV")
    return text


def split(line: str, separator: str | None) -> list[str]:
    """One line's cells, trimmed. A separator of None is any run of spaces."""
    if separator is None:
        return line.split()
    return [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])]


def find_separator(lines: Sequence[str]) -> str | None:
    """The separator that most of these lines hold. A comma comes last, since it may be a decimal mark."""
    return next((mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) >= max(1, len(lines))), None)


def read_cells(path: Path) -> list[tuple[int, list[str]]]:
    """The rows of a sheet that are not empty, as line number and trimmed cells.

    Raises:
        InputError: It cannot be read.
    """
    lines = read_text(path).splitlines(keepends=True)
    separator = find_separator([line for line in lines[:PREAMBLE_LINES] if line.strip()][-50:]) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    return [(number, cells) for number, cells in rows if any(cells)]


def column_name(heading: str) -> str:
    """A heading in lower case, with underscores for its punctuation."""
    return re.sub(r"[^a-z0-9]+", "_", heading.lower()).strip("_")


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell[:64]))


@dataclass(frozen=True)
class Table:
    """Columns of numbers.

    Attributes:
        names: Each column's heading in lower case, followed by its unit if a row gives one; empty if no header.
    """

    path: Path
    names: list[str]
    width: int
    separator: str | None
    lines: list[str]
    start: int

    def numbers(self, columns: Sequence[int]) -> Array:
        """These columns. An empty cell is NaN.

        Raises:
            InputError: A cell is not a number, or a row has too many.
        """
        body = self.lines[self.start :]
        if self.separator != "," and "," in body[0] and not any("." in line for line in body):
            body = [line.replace(",", ".") for line in body]
        with suppress(ValueError, IndexError):
            if self.separator is None:  # reading every column makes NumPy check each row's width
                return np.loadtxt(body, comments=None, ndmin=2)[:, list(columns)]
            if len(counts := set(map(str.count, body, repeat(self.separator))) - {0}) == 1 and min(counts) < self.width:
                return np.loadtxt(body, delimiter=self.separator, comments=None, ndmin=2, usecols=columns)
        return np.fromiter(self._cells(columns), np.float64).reshape(-1, len(columns))

    def _cells(self, columns: Sequence[int]) -> Iterator[float]:
        header = {line.strip() for line in self.lines[: self.start]}
        marks: set[str] = set()
        last = max(index for index, line in enumerate(self.lines) if line.strip())
        for index in range(self.start, last + 1):
            line = self.lines[index]
            cells = split(line, self.separator) if '"' in line else line.split(self.separator)
            if not "".join(cells).strip() or line.strip() in header or _COMMENT.match(line):
                continue
            where = f"{self.path}, line {index + 1}"
            if "".join(cells[self.width :]).strip():
                raise InputError(
                    f"{where} has more than {self.width} cells: is a comma both separator and decimal mark?"
                )
            for column in columns:
                cell = cells[column].strip() if column < len(cells) else ""
                if "," in cell or "." in cell:
                    marks.add("," if "," in cell else ".")
                    if len(marks) > 1 or ("," in cell and "." in cell):
                        raise InputError(f"{where}: {cell!r} mixes commas and points; use one decimal mark, ungrouped")
                try:
                    yield float(cell.replace(",", ".").replace("−", "-"))
                except ValueError:
                    if cell.lower() not in _MISSING:
                        raise InputError(f"{where}: {cell[:40]!r} is not a number") from None
                    yield math.nan


def read_table(path: Path) -> Table:
    """Find a file's header and its rows of numbers.

    Raises:
        InputError: It has none.
    """
    lines = read_text(path).splitlines()
    head = [(index, line) for index, line in enumerate(lines[:PREAMBLE_LINES]) if line.strip()]
    separator = find_separator([line for _, line in head[-50:]])
    rows = [(index, cells) for index, line in head if any(cells := split(line, separator))]
    numeric = [sum(map(is_number, cells)) for _, cells in rows]
    # A preamble may hold numbers too, but fewer a line than the data, and behind a label.
    enough = max(2, (max(numeric[-50:], default=0) + 1) // 2)
    first = next((place for place, count in enumerate(numeric) if count >= enough), None)
    if first is None:
        raise InputError(f"{path} has no rows of numbers")
    above = [[cell.lower() for cell in cells] for _, cells in rows[:first] if sum(map(bool, cells)) >= enough]
    names = above[-1] if above else []
    if len(above) > 1 and all(map(_UNIT.fullmatch, names)):
        pairs = zip_longest(above[-2], names, fillvalue="")
        names = [name if name.endswith(f"_{unit.strip('[]()')}") else f"{name} {unit}".strip() for name, unit in pairs]
    return Table(path, names, len(names) or len(rows[first][1]), separator, lines, rows[first][0])
