"""REST for reports over many recordings. Each is made by a process of its own, one at a time."""

import asyncio
import os
import subprocess
import sys
from datetime import date
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse

from sealegs.assessment import insights
from sealegs.assessment.insights.plays import Pair, Request
from sealegs.detector.types import InputError
from sealegs.server.service import Service
from sealegs.server.storage import reporter

from .routes import TheService

router = APIRouter(prefix="/v1", tags=["Insights"])
_turn = asyncio.Lock()


async def _selection(
    since: Annotated[date | None, Query(description="The first day, in UTC.")] = None,
    until: Annotated[date | None, Query(description="The last day, in UTC.")] = None,
    station: str | None = None,
    participant: str | None = None,
    label: Annotated[tuple[Pair, ...], Query(description="KEY=VALUE. Each must hold.")] = (),
    simulated: Annotated[bool | None, Query(description="Unless given: real, or simulated if all are.")] = None,
) -> Request:
    return Request(
        since=since, until=until, station=station, participant=participant, label=list(label), simulated=simulated
    )


Selected = Annotated[Request, Depends(_selection)]


async def _request(
    selection: Selected,
    by: Annotated[str, Query(min_length=1, description="A label's key, `participant`, `station` or `week`.")] = "scene",
    versions: Annotated[tuple[str, ...], Query(max_length=2, description="Two; the newest unless given.")] = (),
    example: Annotated[bool, Query(description="Simulated playtests, in place of the recordings.")] = False,
) -> Request:
    return selection.model_copy(update={"by": by, "versions": list(versions), "example": example})


Requested = Annotated[Request, Depends(_request)]


@router.get("/insights")
async def get_insights(request: Requested, service: TheService) -> Response:
    """The figures of each group, two versions, and whether sway helps; and as `html`, their pictures."""
    return Response(await _make(service, "page", request), media_type="application/json")


@router.get("/insights/report.html", response_class=HTMLResponse)
async def get_report(request: Requested, service: TheService) -> Response:
    """The report as one file. It names nobody, unless it is grouped by participant."""
    return HTMLResponse(await _make(service, "document", request), headers=_saved_as("sealegs-report.html"))


@router.get("/insights/tables.zip", response_class=Response)
async def get_tables(selection: Selected, service: TheService) -> Response:
    """Many recordings as tidy CSV tables."""
    tables = await _make(service, "tables", selection)
    return Response(tables, media_type="application/zip", headers=_saved_as("sealegs-tables.zip"))


@router.get("/insights/style.css", include_in_schema=False)
def get_style() -> Response:
    """What colours `html`."""
    return Response((files(insights) / "templates" / "insights.css").read_bytes(), media_type="text/css")


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


async def _make(service: Service, product: reporter.Product, request: Request) -> bytes:
    job = reporter.Job(product=product, folder=service.config.data_dir, request=request).model_dump_json().encode()
    async with _turn:
        process = await asyncio.to_thread(
            subprocess.Popen,
            [sys.executable, "-P", "-m", reporter.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        try:
            result, _ = await asyncio.to_thread(process.communicate, job)
        finally:
            process.kill()  # if the service is stopping
    if process.returncode == reporter.REFUSED:
        raise InputError(result.decode(errors="replace"))
    if process.returncode:
        raise OSError(0, "the report failed; the service's log has the cause")
    return bytes(result)
