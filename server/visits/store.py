"""Visits in the database, and as the study's plain records."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, computed_field

from sealegs.assessment import study
from sealegs.assessment.questionnaire import Scores, score
from sealegs.detector.comfort import Mode
from sealegs.detector.types import Array
from sealegs.server.protocol import Name
from sealegs.server.settings import StationId
from sealegs.server.storage.archive import NotFound, Recording
from sealegs.server.storage.packing import pack, unpack

Step = Literal["ssq_before", "sway_before", "exposure", "sway_after", "ssq_after", "done"]
Ending = Literal["completed", "sickness", "withdrew", "technical", "other"]


class Intake(BaseModel):
    """What starts a visit."""

    participant: Name = Field(min_length=1)
    station: StationId = "default"
    condition: Mode = "adapt"
    notes: str = Field("", max_length=2000)


class Visit(Intake):
    """Where a visit has got to, and what it has gathered."""

    id: str
    started_utc: datetime
    simulated: bool
    step: Step = "ssq_before"
    ending: Ending | None = None
    answers_before: list[int] | None = None
    answers_after: list[int] | None = None
    exposure_started_utc: datetime | None = None
    exposure_ended_utc: datetime | None = None
    delay_s: float | None = Field(None, description="From the end of VR to the start of the stance after.")
    stance_notes: list[str] = Field(default_factory=list)
    loss_jump: float | None = Field(None, description="Worked out once there is a saved line to predict with.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ssq_before(self) -> Scores | None:
        """The first questionnaire's scores."""
        return score(self.answers_before) if self.answers_before else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ssq_after(self) -> Scores | None:
        """The second questionnaire's scores."""
        return score(self.answers_after) if self.answers_after else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ssq_change(self) -> float | None:
        """Total after, minus total before."""
        return round(self.ssq_after.total - self.ssq_before.total, 2) if self.ssq_before and self.ssq_after else None


def save(
    database: sqlite3.Connection, visit: Visit, *, new: bool = False, sway: tuple[Step, Array] | None = None
) -> None:
    """Store a visit, with the stance that one of its steps has just taken. One that was erased stays erased."""
    record = visit.model_dump_json(include=set(Visit.model_fields))
    if new:
        values = (visit.id, visit.participant, visit.started_utc.isoformat(), record)
        database.execute("INSERT INTO visits (id, participant, started_utc, record) VALUES (?, ?, ?, ?)", values)
    database.execute("UPDATE visits SET record = ? WHERE id = ?", (record, visit.id))
    if sway:
        database.execute(f"UPDATE visits SET {sway[0]} = ? WHERE id = ?", (pack(sway[1]), visit.id))


def load_all(database: sqlite3.Connection) -> list[Visit]:
    """Newest first."""
    return [
        Visit.model_validate_json(row[0]) for row in database.execute("SELECT record FROM visits ORDER BY rowid DESC")
    ]


def load(database: sqlite3.Connection, visit: str) -> tuple[Visit, Array | None, Array | None]:
    """A visit and its two stances.

    Raises:
        NotFound: There is none.
    """
    row = database.execute("SELECT record, sway_before, sway_after FROM visits WHERE id = ?", (visit,)).fetchone()
    if row is None:
        raise NotFound(f"there is no visit {visit!r}")
    before, after = (unpack(data, 4) if data else None for data in row[1:])
    return Visit.model_validate_json(row[0]), before, after


def for_study(database: sqlite3.Connection) -> Iterator[study.Visit]:
    """Every visit that has ended, dropouts included, oldest first."""
    for visit, before, after in (load(database, each.id) for each in load_all(database)[::-1] if each.step == "done"):
        numbers = _exposure(database, visit) | ({} if visit.delay_s is None else {"delay_s": visit.delay_s})
        for part, scores in (("before", visit.ssq_before), ("after", visit.ssq_after)):
            numbers |= {f"{name}_{part}": getattr(scores, name, scores.total) for name in study.SCALES if scores}
        flags = [note for note in visit.stance_notes if "headset" in note]  # the study finds the others itself
        yield study.Visit(
            visit.id,
            visit.participant,
            visit.condition,
            str(visit.ending),
            before,
            after,
            numbers,
            visit.simulated,
            flags,
        )


def _exposure(database: sqlite3.Connection, visit: Visit) -> dict[str, float]:
    start, end = visit.exposure_started_utc, visit.exposure_ended_utc
    if not (start and end):
        return {}
    query = "SELECT id FROM sessions WHERE participant = ? AND station = ? AND started_utc BETWEEN ? AND ? ORDER BY key"
    times = (moment.isoformat(timespec="milliseconds") for moment in (start, end))
    recordings = [
        Recording(database, id)
        for (id,) in database.execute(query, (visit.participant, visit.station, *times)).fetchall()
    ]
    ratings: list[float] = []
    speeds: list[float] = []
    steps_s: list[float] = []
    for each in recordings:  # a stay outlasts its visit's VR for as long as the headset is on
        until_s, scores = (end - datetime.fromisoformat(each.summary.started_utc)).total_seconds(), each.scores()
        ratings += [e.value or 0.0 for e in each.events() if e.kind == "report" and e.station_time_s <= until_s]
        within = scores["station_time_s"] <= until_s
        speeds += scores["speed"][within].tolist()
        steps_s += np.diff(scores["station_time_s"][within], prepend=0).clip(1e-3, 1).tolist()
    numbers = {"duration_s": (end - start).total_seconds(), "ratings": float(len(ratings))}
    numbers |= {"peak_fms": max(ratings), "last_fms": ratings[-1]} if ratings else {}
    return numbers | (
        {"mean_speed": np.average(speeds, weights=steps_s), "lowest_speed": min(speeds)} if speeds else {}
    )
