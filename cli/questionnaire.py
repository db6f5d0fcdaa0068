"""`sealegs questionnaire`."""

import csv
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .shared import Json

app = Typer(help="Score sickness questionnaires.")


@app.command()
def ssq(
    file: Annotated[Path, Argument(help="One row a sheet: an id, then 16 answers as numbers or words.")],
    first: Annotated[int | None, Option(min=0, max=1, help='The number that means "none": 0 or 1.')] = None,
    as_json: Json = False,
) -> None:
    """Give the SSQ's subscales and total, and the VRSQ's, as CSV."""
    from sealegs.assessment.answer_sheet import read_sheet
    from sealegs.assessment.questionnaire import score
    from sealegs.assessment.sheets import as_text

    rows = [{"id": name, **asdict(score(ratings))} for name, ratings in read_sheet(file, first=first)]
    if as_json:
        print("\n".join(map(json.dumps, rows)))
        return
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"id": as_text(row["id"])} for row in rows)
