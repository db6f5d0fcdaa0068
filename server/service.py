"""The stations of one process, and the threads and timer that drive them."""

import asyncio
import gc
import logging
import sqlite3
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from sealegs.detector.types import InputError
from sealegs.drivers.lsl import LslOutlet
from sealegs.drivers.source import Fault, Source, Update

from .config import Config
from .fitter import Fitter
from .protocol import Status
from .settings import SavedStations, Settings
from .station.journal import Event, Journal
from .station.station import Station
from .storage.archive import expire
from .storage.recorder import Recorder
from .visits.guide import Visits

TICK_S = 0.25
FLUSH_S = 0.6  # a killed process loses no more than this and one write
MOST_STATIONS = 500
log = logging.getLogger(__name__)


class Service:
    """Stations share nothing but the fitting workers."""

    def __init__(self, config: Config, sources: Mapping[str, Sequence[Source]]) -> None:
        self.config = config
        self.stations: dict[str, Station] = {}
        self.fitter = Fitter()
        self._saved = SavedStations(config.data_dir / "stations.json")
        self.recorder = Recorder(config.data_dir)
        self.visits = Visits(self.stations, self.recorder)
        for name in dict.fromkeys([*config.stations, *self._saved.added]):
            self._open(name, sources.get(name, ()))

    def add(self, name: str) -> None:
        """Add a station that its client feeds.

        Raises:
            InputError: There are too many.
        """
        if len(self.stations) >= MOST_STATIONS:
            raise InputError(f"one service holds at most {MOST_STATIONS} stations")
        self._saved.save(added=[*self._saved.added, name])
        self._open(name, ())

    def remove(self, station: Station) -> None:
        """Remove a station that was added.

        Raises:
            InputError: It comes from the configuration, or is in use.
        """
        if station.id in self.config.stations or station.clients or station.id in self.visits.open:
            raise InputError("only a station that was added by PUT, and has no client or open visit, can be removed")
        settings = {name: each for name, each in self._saved.settings.items() if name != station.id}
        self._saved.save(added=[name for name in self._saved.added if name != station.id], settings=settings)
        self.stations.pop(station.id).session.close()

    def configure(self, station: Station, changes: dict[str, Any]) -> None:
        """Save and apply all of `changes`, or none.

        Raises:
            InputError: One is invalid.
        """
        settings = station.settings.changed(changes)
        start = self._starting_settings(station.id).model_dump()
        edits = {
            name: value for name, value in settings.model_dump(exclude={"sensitivity"}).items() if value != start[name]
        }
        self._saved.save(settings={**self._saved.settings, station.id: edits})
        station.configure(settings)

    def vacate(self, chosen: Callable[[Journal], bool]) -> None:
        """End the live sessions that are about to be erased."""
        for station in self.stations.values():
            if chosen(station.session.journal):
                station.vacate()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Read the sources and keep time, until the block ends."""
        stop, loop = threading.Event(), asyncio.get_running_loop()
        readers = [
            threading.Thread(target=_read, args=(station, source, loop, stop), name=station.id, daemon=True)
            for station in self.stations.values()
            for source in station.sources
            if source.signal
        ]
        await self.visits.resume()
        gc.freeze()  # or each full collection would pause every station to walk the imported modules
        for reader in readers:
            reader.start()
        timers = [
            asyncio.create_task(timer) for timer in (self._keep_time(), self._keep_recording(), self._keep_tidy())
        ]
        try:
            yield
        finally:
            stop.set()
            for timer in timers:
                timer.cancel()
            for station in self.stations.values():
                station.session.close()
            self.recorder.close()
            self.fitter.close()
            for reader in readers:
                await asyncio.to_thread(reader.join, 0.5)

    def _starting_settings(self, name: str) -> Settings:
        configured = self.config.stations.get(name)
        return configured.settings if configured else Settings.model_validate({})

    def _open(self, name: str, sources: Sequence[Source]) -> None:
        settings = self._starting_settings(name).changed(self._saved.settings.get(name, {}))
        station = self.stations[name] = Station(name, sources, settings, fitter=self.fitter, recorder=self.recorder)
        station.on_event.append(partial(_log_event, name))
        if name in self.config.stations and self.config.stations[name].lsl_outlet:
            _publish_on_lsl(station)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            self.fitter.tick()
            for station in self.stations.values():
                _isolated(station, station.tick)

    async def _keep_recording(self) -> None:
        while True:
            await asyncio.sleep(5 if self.recorder.error else FLUSH_S)
            self.recorder.flush()

    async def _keep_tidy(self) -> None:
        while self.config.keep_days:
            try:
                await self.recorder.run(partial(expire, days=self.config.keep_days))
            except (sqlite3.Error, InputError) as error:
                log.error("Removing old recordings failed: %s", error)
            await asyncio.sleep(3600)


def _log_event(station: str, event: Event) -> None:
    # Marks and ratings are the participant's, and could not be erased from a log.
    if event.kind in ("alert", "calibration", "fault"):
        log.info("Station %s: %s", station, event.text)


def _publish_on_lsl(station: Station) -> None:
    def push(status: Status) -> None:
        comfort, fms = status.comfort, status.estimate.fms if status.estimate else None
        outlet.push([status.loss, status.score, status.threshold, comfort.speed, comfort.turn, comfort.vignette, fms])

    outlet = LslOutlet(station.id)
    station.on_status.append(push)
    station.on_event.append(lambda event: outlet.mark(f"{event.kind}: {event.text}"))


def _isolated(station: Station, action: Callable[..., None], *arguments: object) -> None:
    try:
        action(*arguments)
    except Exception:
        log.exception("Station %s hit an error and carries on", station.id)


def _read(station: Station, source: Source, loop: asyncio.AbstractEventLoop, stop: threading.Event) -> None:
    room = threading.Semaphore(64)  # a source that outruns the loop waits, rather than filling memory

    def deliver(update: Update) -> None:
        room.release()
        if not stop.is_set():
            _isolated(station, station.handle, update, source)

    try:
        for update in source.updates(stop):
            room.acquire()
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(deliver, update)
    except Exception as error:
        log.exception("The source of station %s failed", station.id)
        loop.call_soon_threadsafe(deliver, Fault(f"The source failed: {error}"))
