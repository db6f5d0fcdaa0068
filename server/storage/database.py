"""Opening the SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sealegs.detector.types import InputError

from .schema import VERSION, migrate

NAME = "sealegs.db"
LOCK = "service.lock"  # a running service holds it


def connect(folder: Path) -> sqlite3.Connection:
    """Open the folder's database, which is made if need be, readable by this user alone.

    Raises:
        InputError: It is damaged, or a newer Sealegs wrote it.
    """
    path = folder / NAME
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    database = sqlite3.connect(path, timeout=30, check_same_thread=False)
    try:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise InputError(f"a newer Sealegs wrote {path} (format {version}; this one reads {VERSION}): upgrade")
        if version < VERSION:
            migrate(database)
        # NORMAL in WAL mode survives a killed process, and does not wait for the disk on each commit.
        database.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    except (sqlite3.DatabaseError, InputError) as error:
        database.close()
        raise error if isinstance(error, InputError) else InputError(f"cannot open {path}: {error}") from None
    database.row_factory = sqlite3.Row
    return database


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection that commits and closes at the end of the block."""
    with closing(connect(folder)) as database, database:
        yield database
