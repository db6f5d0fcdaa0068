"""Writes journals to the database on a thread of its own, so that the disk never delays scoring."""

import asyncio
import logging
import sqlite3
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from sealegs.server.station.journal import Journal, Unwritten

from .database import connect, pack

WAITING_BYTES = 64 * 2**20  # kept in memory while the disk refuses them
log = logging.getLogger(__name__)

Statement = tuple[str, tuple[object, ...]]
Result = TypeVar("Result")

# Each finds its session by id, and so does nothing if that was erased meanwhile.
_CHUNK = "INSERT INTO chunks SELECT key, ?, ?, ? FROM sessions WHERE id = ?"
_EVENT = "INSERT INTO events SELECT key, ?, ?, ?, ?, ? FROM sessions WHERE id = ?"
_MODEL = "INSERT INTO models SELECT key, ?, ? FROM sessions WHERE id = ?"
_SUMMARY = "UPDATE sessions SET participant = ?, duration_s = ?, alerts = ?, lowest_speed = ? WHERE id = ?"
_PARTICIPANT = "REPLACE INTO participants SELECT participant, ?, ? FROM sessions WHERE id = ? AND participant NOTNULL"
_SESSION = "INSERT INTO sessions (id, station, started_utc, steering, simulated) VALUES (?, ?, ?, ?, ?)"


class Recorder:
    """Call `flush` a few times a second.

    Attributes:
        error: Why writing fails, until it works again.
    """

    def __init__(self, folder: Path) -> None:
        self.error: str | None = None
        self._database, self._reader = connect(folder), connect(folder)
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._journals: dict[Journal, bool] = {}  # and whether each is in the database yet
        self._waiting: deque[Statement] = deque()
        self._waiting_bytes = 0
        self._writing: Future[None] | None = None

    def follow(self, journal: Journal) -> None:
        """Store a journal from now until it is closed."""
        journal.recording, self._journals[journal] = True, False

    def susceptibility(self, name: str) -> tuple[float, float] | None:
        """What a participant's earlier reports showed. In WAL mode, this read waits for no writer."""
        with suppress(sqlite3.Error):
            if row := self._reader.execute("SELECT * FROM participants WHERE name = ?", (name,)).fetchone():
                return row["susceptibility"], row["variance"]
        return None

    def flush(self, *, even_if_busy: bool = False) -> None:
        """Hand what is new to the thread."""
        if self._writing and not self._writing.done() and not even_if_busy:
            return
        batches = []
        for journal, known in list(self._journals.items()):
            if journal.has_content:
                batches.append((journal, known, journal.drain()))
                self._journals[journal] = True
            if journal.closed or not journal.recording:
                del self._journals[journal]
        if batches or self.error:
            self._writing = self._thread.submit(self._write, batches)

    async def run(self, change: Callable[[sqlite3.Connection], Result]) -> Result:
        """Make a change to the database, after everything that has happened so far."""

        def commit() -> Result:
            with self._database:
                return change(self._database)

        self.flush(even_if_busy=True)
        return await asyncio.wrap_future(self._thread.submit(commit))

    def close(self) -> None:
        """Write what is left."""
        self.flush(even_if_busy=True)
        self._thread.shutdown()
        self._reader.close()
        self._database.close()

    def _write(self, batches: list[tuple[Journal, bool, Unwritten]]) -> None:
        for statement in (statement for batch in batches for statement in _statements(*batch)):
            self._waiting_bytes += 300 + sum(len(value) for value in statement[1] if isinstance(value, bytes))
            if self._waiting_bytes < WAITING_BYTES or not self.error or statement[0] is _SESSION:
                self._waiting.append(statement)
        try:
            with self._database:
                for sql, values in self._waiting:
                    self._database.execute(sql, values)
        except sqlite3.Error as error:
            if not self.error:
                log.error("Recording is failing: %s. Detection goes on.", error)
            fate = "Data is being lost" if self._waiting_bytes >= WAITING_BYTES else "Data is waiting in memory"
            self.error = f"Recording is failing: {error}. {fate}."
        else:
            self._waiting.clear()
            self._waiting_bytes, self.error = 0, None


def _statements(journal: Journal, known: bool, new: Unwritten) -> list[Statement]:
    started_utc = journal.started_utc.isoformat(timespec="milliseconds")
    found: list[Statement] = []
    if not known:
        found.append((_SESSION, (journal.id, journal.station, started_utc, journal.steering, journal.simulated)))
    series = [(name, np.concatenate(parts)) for (name, _), parts in new.samples.items()]
    series += [("scores", np.array(new.scores, np.float64))] if new.scores else []
    found += [(_CHUNK, (name, rows.shape[1], pack(rows), journal.id)) for name, rows in series]
    found += [(_EVENT, (*event, journal.id)) for event in new.events]
    found += [(_MODEL, (number, baseline.to_bytes(), journal.id)) for number, baseline in new.models]
    if found or journal.closed:
        found.append(
            (_SUMMARY, (journal.participant, journal.duration_s, journal.alerts, journal.lowest_speed, journal.id))
        )
    if new.events and journal.susceptibility:
        found.append((_PARTICIPANT, (*journal.susceptibility, journal.id)))
    return found
