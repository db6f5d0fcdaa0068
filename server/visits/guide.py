"""Guides visits through their steps. Each step is stored before it is acknowledged."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, get_args

import numpy as np

from sealegs.assessment.stance import read_stance
from sealegs.detector.types import CALIBRATION_S, EMPTY_KG, Array, InputError
from sealegs.server.live_station import LiveStation
from sealegs.server.station.events import Event, Stamped
from sealegs.server.station.occupancy import Hosting
from sealegs.server.station.station import Station
from sealegs.server.storage.recorder import Recorder
from sealegs.server.tasks import Tasks

from . import store
from .store import Ending, Intake, Step, Visit

STEPS: tuple[Step, ...] = get_args(Step)


@dataclass
class Taking:
    """A stance that is being recorded, or that failed."""

    listener: Callable[[Event], None] | None = None
    parts: list[Array] = field(default_factory=list)
    started_utc: datetime | None = None
    headset_on: bool = False
    problem: str | None = None

    @property
    def progress(self) -> float | None:
        """From 0 to 1, or None if it failed."""
        span_s = self.parts[-1][-1, 0] - self.parts[0][0, 0] if self.parts else 0.0
        return None if self.problem else min(1.0, float(span_s) / (CALIBRATION_S - 0.03))


class Visits:
    """A station has at most one open visit.

    Attributes:
        open: Those visits, by station.
        takings: Their stances under way, by station.
    """

    def __init__(self, stations: dict[str, LiveStation], recorder: Recorder, tasks: Tasks) -> None:
        self._stations, self._recorder, self._tasks = stations, recorder, tasks
        self._lock = asyncio.Lock()
        self.open: dict[str, Visit] = {}
        self.takings: dict[str, Taking] = {}

    def resume(self, visits: list[Visit]) -> None:
        """Take up the visits that were open when the service stopped."""
        for visit in visits:
            if visit.step != "done":
                self._adopt(visit, resumed=True)

    async def start(self, intake: Intake) -> Visit:
        """Begin a visit."""
        async with self._lock:
            if intake.station not in self._stations:
                raise InputError(f"there is no station {intake.station!r}")
            if intake.station in self.open:
                raise InputError(f"station {intake.station} has an open visit: finish or end that first")
            simulated = self._stations[intake.station].station.occupancy.simulated
            visit = Visit(
                **intake.model_dump(), id=secrets.token_hex(6), started_utc=datetime.now(UTC), simulated=simulated
            )
            await self._recorder.run(partial(store.save, visit=visit, new=True))
            return self._adopt(visit)

    async def answer(self, id: str, ratings: list[int]) -> Visit:
        """Take the questionnaire that is due."""
        async with self._lock:
            visit = self._at(id, "ssq_before", "ssq_after")
            return await self._advance(visit, {visit.step.replace("ssq", "answers"): ratings})

    def take_stance(self, id: str) -> Visit:
        """Start, or start again, the stance that is due. It begins when someone is on the board."""
        visit = self._at(id, "sway_before", "sway_after")
        station = self._station(visit)
        self._stop_taking(visit.station)
        taking = self.takings[visit.station] = Taking()

        def listen(event: Event) -> None:
            if not (isinstance(event, Stamped) and event.signal == "board") or taking.progress in (1, None):
                return
            rows = event.rows
            if not taking.parts:
                if not len(rows := rows[np.logical_or.accumulate(~(rows[:, 3] < EMPTY_KG))]):
                    return
                taking.started_utc = datetime.now(UTC) - timedelta(seconds=min(1, rows[-1, 0] - rows[0, 0]))
            taking.parts.append(rows)
            taking.headset_on |= bool(station.station.lookout.headset.on)
            if taking.progress == 1:
                self._tasks.start("Keeping a stance", self._keep_stance(visit, taking))

        taking.listener = listen
        station.listeners.append(listen)
        station.do(Station.host, Hosting(visit.participant, stance=True))
        return visit

    async def start_exposure(self, id: str) -> Visit:
        """Put the station into the visit's condition, and lock it."""
        async with self._lock:
            visit = self._at(id, "exposure")
            if visit.exposure_started_utc:
                raise InputError("VR has already started")
            self._station(visit)
            return await self._change(visit, {"exposure_started_utc": datetime.now(UTC)})

    async def end_exposure(self, id: str, ending: Ending) -> Visit:
        """Note why VR ended, and go on to the stance after."""
        async with self._lock:
            visit = self._at(id, "exposure")
            if not visit.exposure_started_utc:
                raise InputError("VR has not started")
            return await self._advance(visit, {"exposure_ended_utc": datetime.now(UTC), "ending": ending})

    async def end(self, id: str, ending: Ending) -> Visit:
        """Close a visit unfinished. What it has gathered is kept."""
        async with self._lock:
            visit = self._at(id, *STEPS)
            ended_utc = visit.exposure_ended_utc or (visit.exposure_started_utc and datetime.now(UTC))
            return await self._change(visit, {"step": "done", "ending": ending, "exposure_ended_utc": ended_utc})

    def forget(self, participant: str) -> None:
        """Drop the open visits of someone who is being erased."""
        for visit in list(self.open.values()):
            if visit.participant == participant:
                self._adopt(visit.model_copy(update={"step": "done"}))

    async def _keep_stance(self, visit: Visit, taking: Taking) -> None:
        async with self._lock:
            if self.takings.get(visit.station) is not taking:
                return
            rows = np.concatenate(taking.parts)
            try:
                flags = read_stance(rows).flags + ["the headset was reported on"] * taking.headset_on
                notes = [f"{visit.step.replace('_', ' ')}: {flag}" for flag in flags]
                changes: dict[str, Any] = {"stance_notes": visit.stance_notes + notes}
                if visit.exposure_ended_utc and taking.started_utc:
                    changes["delay_s"] = max(
                        0, round((taking.started_utc - visit.exposure_ended_utc).total_seconds(), 1)
                    )
                await self._advance(visit, changes, (visit.step, rows))
            except InputError as error:
                taking.problem = f"The stance was not kept: {error}."

    def _at(self, id: str, *steps: Step) -> Visit:
        visit = next((visit for visit in self.open.values() if visit.id == id), None)
        if visit is None or visit.step not in steps:
            raise InputError(f"this visit's next step is {visit.step}" if visit else "that visit is not open")
        return visit

    def _station(self, visit: Visit) -> LiveStation:
        if visit.station not in self._stations:
            raise InputError(f"station {visit.station} is no longer served")
        return self._stations[visit.station]

    async def _advance(self, visit: Visit, changes: dict[str, Any], sway: tuple[Step, Array] | None = None) -> Visit:
        return await self._change(visit, changes | {"step": STEPS[STEPS.index(visit.step) + 1]}, sway)

    async def _change(self, visit: Visit, changes: dict[str, Any], sway: tuple[Step, Array] | None = None) -> Visit:
        visit = visit.model_copy(update=changes)
        await self._recorder.run(partial(store.save, visit=visit, sway=sway))
        return self._adopt(visit) if visit.station in self.open else visit

    def _adopt(self, visit: Visit, *, resumed: bool = False) -> Visit:
        self._stop_taking(visit.station)
        self.open[visit.station] = visit
        if visit.step == "done":
            del self.open[visit.station]
        if station := self._stations.get(visit.station):
            in_vr = visit.step == "exposure" and visit.exposure_started_utc
            hosting = None if visit.step == "done" else Hosting(visit.participant, visit.condition if in_vr else None)
            station.do(Station.host, hosting, resumed=resumed)
        return visit

    def _stop_taking(self, name: str) -> None:
        taking = self.takings.pop(name, None)
        if taking and taking.listener in self._stations[name].listeners:
            self._stations[name].listeners.remove(taking.listener)
