"""The sheet that lists a study's viewings, one a row."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from sealegs.assessment import questionnaire
from sealegs.detector.types import InputError
from sealegs.drivers.table import column_name, read_cells

from .settings import Settings

LARGEST_BYTES = 2**24
HIGHEST_TOTAL = questionnaire.score([3] * 16).total
ITEM_COLUMNS = [f"ssq_{number}" for number in range(1, 17)]


_ALIASES = {
    **dict.fromkeys(("participant", "participant_id", "person_id", "subject", "subject_id"), "person"),
    **dict.fromkeys(("ssq", "ssq_total", "total_ssq"), "total"),
    **{"eda": "gsr", "ekg": "ecg", "start": "start_s", "end": "end_s", "eye_strain": "ssq_4"},
    **{column_name(item): column for item, column in zip(questionnaire.ITEMS, ITEM_COLUMNS, strict=True)},
    **{
        f"{prefix}{number:{width}}": column
        for number, column in enumerate(ITEM_COLUMNS, 1)
        for prefix in ("ssq", "ssq_", "item", "item_", "q")
        for width in ("d", "02d")
    },
}


@dataclass(frozen=True)
class Viewing:
    """One person watching one video.

    Attributes:
        where: The manifest and line, for messages.
        video: As the manifest writes it. It may be empty if the network does not use video.
        files: The file for "video" and for each signal that is used.
        span_s: The part of the recordings that this viewing covers.
    """

    where: str
    person: str
    video: str
    files: dict[str, Path]
    span_s: tuple[float, float]
    total: float | None
    items: list[int] | None


def refuse(problems: list[str]) -> None:
    """Raise the first few problems as one `InputError`, if there are any."""
    if problems:
        raise InputError("; ".join(problems[:3]) + (f"; and {len(problems) - 3} more" if len(problems) > 3 else ""))


def read_manifest(path: Path, settings: Settings, *, labelled: bool = True) -> list[Viewing]:
    """The viewings. Their files are checked to exist, and not yet opened.

    Raises:
        InputError: A column is missing or a row is bad; the message gives its line.
    """
    if path.is_file() and path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"{path} is over 16 MB, too large for a manifest")
    rows = read_cells(path)
    headers = ([_ALIASES.get(name, name) for name in map(column_name, cells)] for _, cells in rows)
    place, names = next(((at, row) for at, row in enumerate(headers) if "person" in row and len(row) > 1), (0, []))
    inputs = [*(["video"] if settings.video else []), *settings.signals]
    needed = ["person", *inputs]
    if missing := [name for name in needed if name not in names]:
        hints = {"person": f"its header must name {', '.join(needed)}", "video": "add it, or train with --no-video"}
        raise InputError(
            f"{path} has no {missing[0]} column: {hints.get(missing[0], 'add it, or train with --signals')}"
        )
    if twice := [name for name in (*needed, "total", "start_s", "end_s", *ITEM_COLUMNS) if names.count(name) > 1]:
        raise InputError(f"{path} has two {twice[0]} columns")
    absent = [name for name in ITEM_COLUMNS if name not in names]
    if labelled and 0 < len(absent) < len(ITEM_COLUMNS):
        raise InputError(f"{path} has some of the 16 answers, but no {absent[0]} column")
    if labelled and absent and "total" not in names:
        raise InputError(f"{path} has no answers: add a total column, or ssq_1 to ssq_16")

    viewings, problems = [], []
    spellings: dict[str, str] = {}
    for line, cells in rows[place + 1 :]:
        if cells == rows[place][1] or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        where = f"{path}, line {line}"
        try:
            if any(cells[len(names) :]):
                raise InputError("it has more cells than the header: put quotes around a cell that holds a comma")
            row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
            if empty := [name for name in needed if not row[name]]:
                raise InputError(f"{empty[0]} is empty")
            files = {name: (path.parent / row[name].replace("\\", "/")).resolve() for name in inputs}
            if lost := [name for name, file in files.items() if not file.is_file()]:
                raise InputError(f"there is no {lost[0]} file {files[lost[0]]}")
            # "p1" and "P1" as two people would put one person on both sides of a split.
            person = spellings.setdefault(" ".join(row["person"].casefold().split()), row["person"])
            answers = _answers(row) if labelled else (None, None)
            viewings.append(Viewing(where, person, row.get("video", ""), files, _span(row), *answers))
        except InputError as error:
            problems.append(f"{where}: {error}")
    refuse(problems)
    if not viewings:
        raise InputError(f"{path} has no rows below its header")
    return viewings


def _number(row: dict[str, str], name: str) -> float | None:
    if not (cell := row.get(name, "")):
        return None
    if not re.fullmatch(r"\+?\d*[.,]?\d+([eE][-+]?\d\d?)?", cell):
        raise InputError(f"{name} is {cell[:30]!r}, not a number from 0 up")
    if name != "total" and re.fullmatch(r"[1-9]\d?,\d{3}", cell):
        raise InputError(f"{name} is {cell!r}, which could be thousands or a fraction: write it without the comma")
    return float(cell.replace(",", "."))


def _span(row: dict[str, str]) -> tuple[float, float]:
    start_s, end_s = _number(row, "start_s") or 0, _number(row, "end_s")
    if end_s is not None and end_s <= start_s:
        raise InputError("end_s must come after start_s")
    return start_s, end_s or math.inf


def _answers(row: dict[str, str]) -> tuple[float, list[int] | None]:
    total = _number(row, "total")
    if ITEM_COLUMNS[0] in row:
        items = questionnaire.read_answers([row[name] for name in ITEM_COLUMNS])
        scored = questionnaire.score(items).total
        if total is not None and abs(total - scored) > 0.51:
            raise InputError(f"total is {total:g}, but the 16 answers score {scored:g}")
        return scored, items
    if total is None or total > HIGHEST_TOTAL + 0.5:
        raise InputError(f"total must be an SSQ score from 0 to {HIGHEST_TOTAL}")
    return total, None
