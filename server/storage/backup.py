"""A whole, consistent copy of a data folder, which may be in use."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sealegs.detector.types import InputError

from .database import NAME, connect, explained
from .packing import unpack

FILES = ("stations.json", "ssq-line.json")


def backup(folder: Path, target: Path) -> bool:
    """Return whether the copy is whole. Of a damaged database, it has all that can still be read.

    Raises:
        InputError: The target already holds something.
    """
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty: give a new folder")
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = target / "unfinished.db"  # so that an interrupted backup cannot pass for a whole one
    draft.touch(mode=0o600)
    # Not `connect`, which would migrate the original: a backup is what one makes before upgrading.
    with explained(folder), closing(sqlite3.connect(folder / NAME, timeout=30)) as source:
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            whole = _is_whole(copy)
        for name in (name for name in FILES if (folder / name).exists()):
            shutil.copyfile(folder / name, target / name)
        if whole:
            draft.replace(target / NAME)
        else:
            draft.unlink()
            with closing(connect(target)) as copy, copy:
                _salvage(source, copy)
    return whole


def _is_whole(database: sqlite3.Connection) -> bool:
    with suppress(sqlite3.DatabaseError):
        return bool(database.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)])
    return False


def _salvage(source: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    tables = [name for (name,) in copy.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")]
    for table in (name for name in tables if not name.startswith(("sqlite_", "checkpoint", "erasures"))):
        rowid, misses = 0, 0
        while misses < 100_000:  # a lost page takes its rows with it, so step over them one at a time
            try:
                rows = source.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid", (rowid,))
                names = [column[0] for column in rows.description[1:]]
                insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
                for rowid, *values in rows:  # noqa: B007
                    misses = 0
                    with suppress(sqlite3.DatabaseError):  # it is damaged, or its recording is lost
                        if table == "chunks":
                            unpack(values[3], values[2])
                        copy.execute(insert, values)
                break
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:  # an earlier format had no such table
                    break
                rowid, misses = rowid + 1, misses + 1
