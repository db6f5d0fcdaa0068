"""One person's visit: where it has got to, what it has gathered, and how it may be corrected."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, computed_field

from sealegs.assessment.questionnaire import ITEMS, Scores, read_answers, score
from sealegs.detector.types import InputError, SwaySignal
from sealegs.server.protocol import Name
from sealegs.server.settings import StationId

from .design import BY_MODE, STEPS, Correction, Plan, Stances, Step, Title

Ending = Literal["completed", "sickness", "withdrew", "technical", "other"]
Stance = Literal["sway_before", "sway_after"]
Note = Annotated[str, Field(max_length=2000)]
Sheet = list[int | float | str | None]


class Intake(BaseModel):
    """What starts a visit."""

    participant: Title
    station: StationId = "default"
    study: str = Field(
        default=BY_MODE.id, max_length=100, description="By default, the one whose conditions are the modes."
    )
    condition: Name | None = Field(
        default=None, examples=["adapt"], description="By default, the one that is proposed."
    )
    notes: Note = ""


class Rated(BaseModel):
    """A rating given in VR."""

    time_s: float = Field(ge=0, allow_inf_nan=False, description="Since VR began.")
    fms: float = Field(ge=0, le=20)
    assumed: tuple[str | None, float] | None = Field(
        None, description="Its recording and station time, if the wearer was only assumed to be the participant."
    )


class Changes(BaseModel):
    """Only the fields that are given change."""

    participant: Title | None = None
    study: str | None = Field(default=None, max_length=100)
    condition: Name | None = None
    notes: Note | None = None
    answers_before: Sheet | None = None
    answers_after: Sheet | None = None
    ratings: list[Rated] | None = None
    duration_s: float | None = Field(default=None, ge=0, le=86400)
    ending: Ending | None = None
    closing: Ending | None = None
    skipped: list[Stance] | None = Field(default=None, max_length=2, description="The stances that are not to be used.")
    simulated: bool | None = None
    excluded: Note | None = Field(
        default=None, description="A reason leaves the visit out of every figure; empty takes it in."
    )
    corrections_seen: int | None = Field(
        default=None, description="If given, nothing changes unless there are this many."
    )


class Visit(BaseModel):
    """The defaults are those of a visit from before there were studies."""

    participant: Name
    station: StationId
    study: str = BY_MODE.id
    condition: str
    notes: str
    id: str
    started_utc: datetime
    simulated: bool
    steps: list[Step] = Field(default_factory=lambda: list(STEPS))
    step: Step = Field(default="ssq_before", description="The one that is due.")
    skipped: list[Step] = Field(default_factory=list)
    ending: Ending | None = Field(default=None, description="Why VR ended, or the visit if that came first.")
    closing: Ending | None = Field(default=None, description="Why the visit was left unfinished after VR.")
    stopped_by: Literal["limit", "rating"] | None = Field(default=None, description="The study's rule that ended VR.")
    answers_before: list[int] | None = None
    answers_after: list[int] | None = None
    plan: Plan | None = Field(default=None, description="As of the start of VR.")
    exposure_started_utc: datetime | None = None
    exposure_ended_utc: datetime | None = None
    duration_s: float | None = Field(default=None, description="Of VR.")
    ratings: list[Rated] | None = None
    ended_utc: datetime | None = None
    sensor: Stances = Field(default="board", description="Of the stances.")
    delay_s: float | None = Field(default=None, description="From the end of VR to the start of the stance after.")
    stance_notes: list[str] = Field(default_factory=list)
    loss_jump: float | None = Field(default=None, description="Worked out once there is a saved line to predict with.")
    excluded: str = Field(default="", description="Why it is left out of every figure, if it is.")
    stances: list[Stance] = Field(default_factory=list, description="Those that have been recorded.")
    corrections: list[Correction] = Field(default_factory=list)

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

    @property
    def in_vr(self) -> bool:
        """Whether VR has started, and not ended."""
        return self.step == "exposure" and self.exposure_started_utc is not None

    @property
    def signal(self) -> SwaySignal:
        """That of the stances which it has."""
        return "head" if self.sensor == "head" else "board"

    def having(self, **changes: Any) -> Self:
        """A copy."""
        return self.model_copy(update=changes)

    def advanced(self, **changes: Any) -> Self:
        """A copy at its next step. After a step has been done again, those that were already done are passed over."""
        done = {*self.stances, *self.skipped, *(name for name in ("ssq_before", "ssq_after") if getattr(self, name))}
        later = (step for step in self.steps[self.steps.index(self.step) + 1 :] if step not in done)
        return self.having(**changes, step="done" if self.closing else next(later))

    def corrected(self, changes: dict[str, Any]) -> Self:
        """A copy with these values, which remembers the old ones.

        Raises:
            InputError: One is for a step that the visit has not reached.
        """
        before, entries = self.model_dump(mode="json"), []
        for name in {"answers_before", "answers_after"} & changes.keys():
            changes[name] = read_answers(changes[name])
        visit = self.having(**changes)
        for name, new in visit.model_dump(mode="json", include=set(changes)).items():
            if new == (old := before[name]):
                continue
            if not self._may_correct(name):
                raise InputError(f"{name} cannot be corrected: this visit has none yet")
            if name.startswith("answers") and old:
                items = zip(ITEMS, old, new, strict=True)
                entries += [Correction(field=f"{name}: {item}", old=a, new=b) for item, a, b in items if a != b]
            elif name == "ratings":
                old, new = ([each for each in one if each not in other] for one, other in ((old, new), (new, old)))
                entries.append(Correction(field=name, old=_ratings(old), new=_ratings(new)))
            else:
                entries.append(Correction(field=name, old=old, new=None if name == "participant" else new))
        return visit.having(corrections=self.corrections + entries)

    def _may_correct(self, name: str) -> bool:
        if name.startswith("answers"):  # a sheet that was filled in on paper may be typed in later
            return STEPS.index(self.step) > STEPS.index("ssq_before" if name == "answers_before" else "ssq_after")
        if name in ("ratings", "duration_s"):
            return self.exposure_ended_utc is not None
        return getattr(self, name) is not None


def _ratings(ratings: list[dict[str, Any]]) -> str:
    return ", ".join(
        f"{each['fms']:g} at {each['time_s']:.0f} s" + " (assumed)" * bool(each["assumed"]) for each in ratings
    )
