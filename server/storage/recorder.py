"""Writes events to the database on a thread of its own, so that the disk never delays scoring."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from sealegs.server.station.events import Kept

from .archive import susceptibility
from .database import connect
from .splitting import split
from .statements import ABOUT, SPLIT, Row, Statement, statements

WAITING_BYTES = 64 * 2**20  # kept in memory while the disk refuses them
log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Recorder:
    """Call `flush` a few times a second.

    Attributes:
        new: The events since the last flush. Append to it.
        error: Why writing fails, until it works again.
        reader: For quick queries on the caller's thread. In WAL mode, they wait for no writer.
    """

    def __init__(self, folder: Path) -> None:
        self.new: list[Kept | Row] = []
        self.error: str | None = None
        self._database, self.reader = connect(folder), connect(folder)
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._waiting: list[Statement] = []
        self._waiting_bytes = 0
        self._writing: Future[None] | None = None

    def susceptibility(self, name: str | None) -> tuple[float, float] | None:
        """What a participant's earlier reports showed."""
        with suppress(sqlite3.Error):
            return susceptibility(self.reader, name)
        return None

    def flush(self, *, even_if_busy: bool = False) -> None:
        """Hand what is new to the thread."""
        if self._writing and not self._writing.done() and not even_if_busy:
            return
        if self.new or self.error:
            self._writing = self._thread.submit(self._write, self.new.copy())
            self._writing.add_done_callback(Future.result)  # which logs a failure
            self.new.clear()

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
        self.reader.close()
        self._database.close()

    def _write(self, events: list[Kept | Row]) -> None:
        for statement in statements(events):
            self._waiting_bytes += 300 + sum(len(value) for value in statement[1] if isinstance(value, bytes | str))
            if self._waiting_bytes < WAITING_BYTES or not self.error or statement[0] in (ABOUT, SPLIT):
                self._waiting.append(statement)
        try:
            with self._database:
                for statement in self._waiting:
                    self._execute(*statement)
        except sqlite3.Error as error:
            if not self.error:
                log.error("Recording is failing: %s. Detection goes on.", error)
            fate = "Data is being lost" if self._waiting_bytes >= WAITING_BYTES else "Data is waiting in memory"
            self.error = f"Recording is failing: {error}. {fate}."
        else:
            self._waiting.clear()
            self._waiting_bytes, self.error = 0, None

    def _execute(self, sql: str, values: tuple[Any, ...]) -> None:
        if sql == SPLIT:
            split(self._database, *values)
        else:
            self._database.execute(sql, values)
