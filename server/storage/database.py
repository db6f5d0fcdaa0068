"""The SQLite file: its schema, and how arrays are packed into it."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from sealegs.detector.types import Array, InputError

NAME = "sealegs.db"
VERSION = 1
SCHEMA = """
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, station TEXT NOT NULL, participant TEXT,
    started_utc TEXT NOT NULL, steering TEXT NOT NULL, simulated INTEGER NOT NULL,
    duration_s REAL NOT NULL DEFAULT 0, alerts INTEGER NOT NULL DEFAULT 0, lowest_speed REAL NOT NULL DEFAULT 1
);
CREATE INDEX sessions_of_participant ON sessions (participant);
CREATE TABLE chunks (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    series TEXT NOT NULL, width INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX chunks_of_session ON chunks (session, series);
CREATE TABLE events (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    station_time_s REAL NOT NULL, time_s REAL, kind TEXT NOT NULL, text TEXT NOT NULL, value REAL
);
CREATE INDEX events_of_session ON events (session);
CREATE TABLE models (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, number INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX models_of_session ON models (session);
CREATE TABLE participants (name TEXT PRIMARY KEY, susceptibility REAL NOT NULL, variance REAL NOT NULL);
CREATE TABLE visits (
    id TEXT PRIMARY KEY, participant TEXT NOT NULL, started_utc TEXT NOT NULL, record TEXT NOT NULL,
    sway_before BLOB, sway_after BLOB
);
"""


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
        if not version:
            database.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT"
            )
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


def pack(rows: Array) -> bytes:
    """Rows, exactly. Like bytes are put side by side first, which is what lets them compress."""
    planes = np.ascontiguousarray(rows.T, "<f8").view(np.uint8).reshape(-1, 8).T
    return zlib.compress(planes.tobytes(), 1)


def unpack(data: bytes, width: int) -> Array:
    """What `pack` was given."""
    planes = np.frombuffer(zlib.decompress(data), np.uint8).reshape(8, -1)
    return planes.T.copy().view("<f8").reshape(width, -1).T
