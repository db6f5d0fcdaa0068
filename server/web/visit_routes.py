"""REST for questionnaires and guided visits."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from sealegs.assessment.questionnaire import ANSWERS, ITEMS, Scores, read_answers, score
from sealegs.assessment.regression import Line
from sealegs.assessment.stance import loss_jump, read_stance
from sealegs.detector.baseline import Baseline
from sealegs.server.station.events import Fit
from sealegs.server.visits import store
from sealegs.server.visits.store import Ending, Intake, Visit

from .routes import TheService

Answers = Annotated[
    list[int | float | str | None],
    Body(embed=True, description="16 answers, each 0 to 3 or a word.", examples=[[0, 1, "slight", *[0] * 13]]),
]
Why = Annotated[Ending, Body(embed=True)]

router = APIRouter(prefix="/v1", tags=["Study"])


class Prediction(BaseModel):
    """From the line that `sealegs study --save-line` kept."""

    ssq_change: float
    error: float = Field(description="The line's RMSE with each person left out.")
    cautions: list[str]


class Progress(Visit):
    """A visit, with its stance under way and its prediction."""

    stance_progress: float | None
    stance_problem: str | None
    predicted: Prediction | None


@router.get("/questionnaires/ssq")
async def get_questionnaire() -> dict[str, tuple[str, ...]]:
    """The SSQ's items, and the answers from 0 to 3."""
    return {"items": ITEMS, "answers": ANSWERS}


@router.post("/questionnaires/ssq")
async def score_questionnaire(answers: Answers) -> Scores:
    """Score one sheet. Nothing is stored."""
    return score(read_answers(answers))


@router.get("/visits")
async def list_visits(service: TheService) -> list[Visit]:
    """Newest first."""
    return await service.recorder.run(store.load_all)


@router.post("/visits", status_code=201)
async def start_visit(intake: Intake, service: TheService) -> Visit:
    """Begin a visit. Its `step` says what is due."""
    return await service.visits.start(intake)


@router.get("/visits/{id}")
async def get_visit(id: str, service: TheService) -> Progress:
    """One visit."""
    visit, before, after = await service.recorder.run(partial(store.load, visit=id))
    line, predicted = Line.load(service.config.data_dir) if visit.step == "done" else None, None
    if line and visit.loss_jump is None and before is not None and after is not None:
        baseline = await service.fitter.fit(Fit(read_stance(before).windows, "board", "compact"))
        if isinstance(baseline, Baseline):
            visit.loss_jump = loss_jump(baseline, read_stance(after))[0]
            await service.recorder.run(partial(store.save, visit=visit))
    if line and visit.loss_jump is not None:
        change, cautions = line.predict(visit.loss_jump)
        predicted = Prediction(ssq_change=change, error=line.error, cautions=cautions)
    taking = service.visits.takings.get(visit.station) if visit.step != "done" else None
    progress, problem = (taking.progress, taking.problem) if taking else (None, None)
    return Progress(**visit.model_dump(), stance_progress=progress, stance_problem=problem, predicted=predicted)


@router.post("/visits/{id}/ssq")
async def answer(id: str, answers: Answers, service: TheService) -> Visit:
    """The questionnaire that is due."""
    return await service.visits.answer(id, read_answers(answers))


@router.post("/visits/{id}/stance")
async def take_stance(id: str, service: TheService) -> Visit:
    """Record 51.2 s on the board, from when someone is on it."""
    return service.visits.take_stance(id)


@router.post("/visits/{id}/exposure")
async def start_exposure(id: str, service: TheService) -> Visit:
    """Start VR: the station takes the visit's condition, and its settings are locked."""
    return await service.visits.start_exposure(id)


@router.post("/visits/{id}/exposure/end")
async def end_exposure(id: str, ending: Why, service: TheService) -> Visit:
    """End VR, with the reason."""
    return await service.visits.end_exposure(id, ending)


@router.post("/visits/{id}/end")
async def end_visit(id: str, ending: Why, service: TheService) -> Visit:
    """Close a visit unfinished. It still counts in the study."""
    return await service.visits.end(id, ending)
