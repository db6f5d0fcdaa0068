"""Recordings in files, and the source that plays one."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event

import numpy as np

from sealegs.detector.types import COLUMNS, RATE_HZ, Array, InputError, Kinematic

from .source import Batch, Fault, Source, Update, ticks
from .sway_file import Layout, read_sway
from .table import Table, column_name, read_table


def named_columns(table: Table, wanted: Sequence[str], *, optional: Sequence[str] = ()) -> Array:
    """The columns with these headings, however they are punctuated. A missing optional one is NaN."""
    # An export gives motion's units.
    names = [re.sub(r"_m_s2?$|_deg_s$", "", column_name(name)) for name in table.names]
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"{table.path} has no {missing[0]} column: its header must name {', '.join(wanted)}")
    present = [name for name in (*wanted, *optional) if name in names]
    if twice := [name for name in present if names.count(name) > 1]:
        raise InputError(f"{table.path} has two {twice[0]} columns")
    found = dict(zip(present, table.numbers([names.index(name) for name in present]).T, strict=True))
    blank = np.full(len(found[wanted[0]]), np.nan)
    return np.column_stack([found.get(name, blank) for name in (*wanted, *optional)])


def read_signal(path: Path, signal: Kinematic, layout: Layout | None = None) -> Array:
    """A recording as rows with the signal's columns.

    Raises:
        InputError: The file cannot be read as that signal; the message says why.
    """
    rows = (
        read_sway(path, layout or Layout()) if signal == "board" else named_columns(read_table(path), COLUMNS[signal])
    )
    if not np.isfinite(rows[:, : 3 if signal == "board" else None]).all(axis=1).any():
        raise InputError(f"{path} has no complete row")
    return rows


def read_ride(path: Path) -> Array:
    """A ride's motion columns, then its `fms` reports, which are NaN where there is none.

    Raises:
        InputError: A time is missing or goes back, or a report is off the scale.
    """
    ride = named_columns(read_table(path), COLUMNS["motion"], optional=["fms"])
    if len(wrong := np.flatnonzero(~np.isfinite(ride[:, 0]) | (np.diff(ride[:, 0], prepend=-np.inf) < 0))):
        raise InputError(f"{path}: time_s is missing or goes back in data row {wrong[0] + 1}")
    if len(wrong := np.flatnonzero((ride[:, 7] < 0) | (ride[:, 7] > 20))):
        raise InputError(f"{path}: fms is {ride[wrong[0], 7]:g} at {ride[wrong[0], 0]:g} s, and must be from 0 to 20")
    return ride


class FileSource(Source):
    """Plays a sway file once, in real time."""

    signal = "board"

    def __init__(self, path: Path) -> None:
        self.name = f"file:{path.name}"
        self._rows = read_signal(path, "board")

    def stream(self, stop: Event) -> Iterator[Update]:
        # Steps are clipped so that a garbled time stamp cannot hold up the rest.
        due_s = np.nan_to_num(np.diff(self._rows[:, 0], prepend=self._rows[0, 0])).clip(0, 2).cumsum()
        sent = 0
        for tick in ticks(stop, 1 / RATE_HZ):
            due = int(np.searchsorted(due_s, tick / RATE_HZ))
            yield Batch("board", self._rows[sent:due])
            if (sent := due) == len(due_s):
                yield Fault("The file has played to its end")
                return
