"""The process that makes a report for the service, so that the live one stays small and prompt.

It reads one job from standard input, and writes the result to standard output; or, with status 2, why there is none.
"""

import json
import os
import signal
import sys
import zipfile
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel

from sealegs.assessment.insights.plays import Request
from sealegs.detector.types import InputError

from .database import opened
from .plays import read_plays

REFUSED = 2
Product = Literal["page", "document", "tables"]


class Job(BaseModel):
    """What to make, and from which data folder."""

    product: Product
    folder: Path
    request: Request


def make(job: Job, target: IO[bytes]) -> None:
    """Write the product."""
    # The service imports this module for `Job`, and must not load SciPy or Jinja with it.
    from sealegs.assessment.insights import example, page
    from sealegs.assessment.insights.report import Report

    from .tables import write_tables

    with opened(job.folder) as database:
        if job.product == "tables":
            with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
                write_tables(database, job.request, lambda name: archive.open(name, "w", force_zip64=True))
            return
        plays = example.example() if job.request.example else read_plays(database, job.request)
    report = Report(plays, job.request)
    whole = job.product == "document"
    target.write(
        (page.document(report) if whole else json.dumps(report.summary() | {"html": page.body(report)})).encode()
    )


def main() -> None:
    """Do the job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole console; the parent ends us
    if sys.platform != "win32":  # there, the parent sets the priority
        os.nice(10)
    try:
        make(Job.model_validate_json(sys.stdin.buffer.read()), sys.stdout.buffer)
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)


if __name__ == "__main__":
    main()
