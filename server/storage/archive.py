"""Reading and erasing what has been recorded."""

import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from pydantic import BaseModel

from sealegs.detector.types import Array, InputError, SwaySignal
from sealegs.server.station.journal import SCORE_COLUMNS, Event

from .database import unpack


class NotFound(InputError):
    """There is no such thing."""


class Summary(BaseModel):
    """One recorded session."""

    id: str
    station: str
    participant: str | None
    started_utc: str
    steering: SwaySignal
    simulated: bool
    duration_s: float
    alerts: int
    lowest_speed: float


def summaries(
    database: sqlite3.Connection, *, participant: str | None = None, limit: int = -1, offset: int = 0
) -> list[Summary]:
    """Sessions, newest first."""
    query = (
        "SELECT * FROM sessions WHERE :name ISNULL OR participant = :name ORDER BY key DESC LIMIT :limit OFFSET :offset"
    )
    return [Summary(**row) for row in database.execute(query, {"name": participant, "limit": limit, "offset": offset})]


class Recording:
    """One session's data.

    Raises:
        NotFound: There is no such session.
    """

    def __init__(self, database: sqlite3.Connection, session: str) -> None:
        row = database.execute("SELECT * FROM sessions WHERE id = ?", (session,)).fetchone()
        if row is None:
            raise NotFound(f"there is no recording {session!r}")
        self.summary, self._key, self._database = Summary(**row), row["key"], database

    def series(self) -> list[tuple[str, int]]:
        """The name and width of each."""
        return [tuple(row) for row in self._query("SELECT DISTINCT series, width FROM chunks WHERE session = ?")]

    def chunks(self, series: str, width: int) -> Iterator[Array]:
        """A series' rows, in order, a little at a time."""
        query = "SELECT data FROM chunks WHERE session = ? AND series = ? AND width = ? ORDER BY rowid"
        return (unpack(data, width) for (data,) in self._query(query, series, width))

    def scores(self) -> dict[str, Array]:
        """Each of `SCORE_COLUMNS`."""
        rows = np.concatenate([np.empty((0, len(SCORE_COLUMNS))), *self.chunks("scores", len(SCORE_COLUMNS))])
        return dict(zip(SCORE_COLUMNS, rows.T, strict=True))

    def events(self) -> list[Event]:
        """In order."""
        query = f"SELECT {', '.join(Event._fields)} FROM events WHERE session = ? ORDER BY rowid"
        return [Event(*row) for row in self._query(query)]

    def models(self) -> dict[int, bytes]:
        """Each baseline, by its number in the scores."""
        return dict(self._query("SELECT number, data FROM models WHERE session = ?"))

    def _query(self, sql: str, *values: object) -> Iterator[Any]:
        return self._database.execute(sql, (self._key, *values))


def erase_participant(database: sqlite3.Connection, name: str) -> int:
    """Remove all that is held on a participant, and return the number of sessions and visits.

    Raises:
        NotFound: Nothing is held.
    """
    count = sum(
        database.execute(f"DELETE FROM {table} WHERE participant = ?", (name,)).rowcount
        for table in ("sessions", "visits")
    )
    if not database.execute("DELETE FROM participants WHERE name = ?", (name,)).rowcount + count:
        raise NotFound(f"nothing is held on participant {name!r}")
    _scrub(database)
    return count


def erase_session(database: sqlite3.Connection, session: str) -> None:
    """Remove one recording.

    Raises:
        NotFound: There is none.
    """
    if not database.execute("DELETE FROM sessions WHERE id = ?", (session,)).rowcount:
        raise NotFound(f"there is no recording {session!r}")
    _scrub(database)


def expire(database: sqlite3.Connection, days: float) -> None:
    """Remove what began more than `days` ago."""
    cutoff = (datetime.now(UTC) - timedelta(days)).isoformat()
    if sum(
        database.execute(f"DELETE FROM {table} WHERE started_utc < ?", (cutoff,)).rowcount
        for table in ("sessions", "visits")
    ):
        database.execute("DELETE FROM participants WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE participant = name)")
        _scrub(database, rebuild=False)  # this runs unattended, and a rebuild would hold up recording


def _scrub(database: sqlite3.Connection, *, rebuild: bool = True) -> None:
    # Deleted rows are zeroed, but copies can linger in the log and in the gaps of rearranged pages.
    database.commit()
    if rebuild:
        try:
            database.execute("VACUUM")
        except sqlite3.OperationalError as error:
            raise InputError(f"the data is deleted, but traces may stay: the rebuild failed ({error})") from None
    if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise InputError("the data is deleted, but stays in the database's log until another program stops reading it")
