"""A spreadsheet of SSQ answers, one row a person."""

import re
from pathlib import Path

from sealegs.detector.types import InputError, located
from sealegs.drivers.table import read_cells

from .questionnaire import ANSWERS, ITEMS, read_answers

# How each item is worded in the forms that labs use, without spaces or punctuation.
_WORDINGS = (
    "discomfort", "fatigue", "headache", "eyestrain", "focus", "saliva", "sweat", "nausea", "concentrat",
    "fullness", "blur", "dizz.*open", "dizz.*closed", "vertigo", "stomach", "burp",
)  # fmt: skip


def read_sheet(path: Path, *, first: int | None = None) -> list[tuple[str, list[int]]]:
    """Each row's id and ratings. `first` is the number that means "none", where the sheet cannot show it.

    Raises:
        InputError: The message names the row and the item, or the option to give.
    """
    rows = read_cells(path)
    start = next((place for place, (_, cells) in enumerate(rows) if _is_answers(cells)), None)
    if start is None:
        raise InputError(f"{path} has no row of {len(ITEMS)} answers")
    header = next((cells for _, cells in rows[:start][::-1] if sum(map(bool, cells)) >= len(ITEMS)), None)
    body = [(line, cells) for line, cells in rows[start:] if cells != header]
    id_column, columns = _columns(path, header, [cells for _, cells in body])
    sheet = [
        (line, [cells[index] if index < len(cells) else "" for index in (*columns, id_column or 0)])
        for line, cells in body
    ]
    numbers = {int(cell[0]) for _, cells in sheet for cell in cells[:-1] if re.fullmatch(r"\d([.,]0+)?", cell)}
    if (
        first is None
        and numbers
        and 0 not in numbers
        and not any(cell.lower() == ANSWERS[0] for _, cells in sheet for cell in cells)
    ):
        raise InputError(f"{path} has no 0, so it may be coded 1 to 4: give --first 1 if it is, or --first 0 if not")
    results = []
    for number, (line, (*answers, name)) in enumerate(sheet, 1):
        name = str(number) if id_column is None else name
        with located(f"{path}, row {line} (id {name[:40]})"):
            results.append((name, read_answers(answers, first=first or 0)))
    return results


def _is_answers(cells: list[str]) -> bool:
    answers = [cell for cell in cells if re.match(rf"\d([.,]0+)?($|\s)|({'|'.join(ANSWERS)})$", cell.lower())]
    numbered = [str(number) for number in range(1, len(ITEMS) + 1)]
    return len(answers) >= len(ITEMS) / 2 and not set(numbered) <= {re.split(r"\D", cell)[0] for cell in cells}


def _columns(path: Path, header: list[str] | None, body: list[list[str]]) -> tuple[int | None, list[int]]:
    """The id's column, and each item's."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in header or []]
    # By wording first, since a sheet may list the items in another order; then by number.
    for patterns in (_WORDINGS, [rf"^[a-z]*0?{number}$" for number in range(1, len(ITEMS) + 1)]):
        found = [[index for index, name in enumerate(plain) if re.search(pattern, name)] for pattern in patterns]
        if all(found):
            if twice := next((places for places in found if len(places) > 1), None):
                raise InputError(f"{path} has both {plain[twice[0]]} and {plain[twice[1]]}: keep one sheet a row")
            columns = [places[0] for places in found]
            others = [index for index, name in enumerate(plain) if index not in columns and name]
            named = [
                index for index in others if re.fullmatch(r"(participant|subject|person)?(id|name|code)?", plain[index])
            ]
            return next(iter(named or others), None), columns
    used = sorted({index for cells in body for index, cell in enumerate(cells) if cell})
    if len(used) == len(ITEMS) + 1 and not (
        header and sum(bool(re.search("|".join(_WORDINGS), name)) for name in plain) > 8
    ):
        return used[0], used[1:]
    raise InputError(f"{path} must have an id and then {len(ITEMS)} answers, or a header that names each item")
