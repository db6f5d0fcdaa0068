"""A study as the user's own files, listed in a spreadsheet; and a simulated one to learn from."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sealegs.detector.types import InputError, located
from sealegs.drivers.simulator import SimulatedWearer
from sealegs.drivers.sway_file import Layout, read_sway

from .form_headings import WHENS
from .listing import Entry, Listing
from .questionnaire import ITEMS, read_answers, score
from .study import FACTS, SCALES, TEXTS, Visit

_MEASURES = ("sway", *SCALES)
_RESULTS = {*FACTS, *_MEASURES, *(f"{name}_{part}" for name in _MEASURES for part in (*WHENS, "change"))}
_LABELS = ("visit", "condition", "group", "ending", "closing", "simulated", "left_out", "ratings_given", *TEXTS)


def read_manifest(path: Path, layout: Layout, *, first: int | None = None) -> list[Visit]:
    """Every visit, with whatever the manifest has of it, and its files read.

    A row is a visit, or its part before or after VR. A score that says neither is from after. `first` is the
    number that means "none" in the SSQ's answers, where they cannot show it.

    Raises:
        InputError: The message names the line.
    """
    listing = Listing(path, [*_RESULTS, *_LABELS], layout.sheet)
    if not listing.form.sheets and not _RESULTS & {*listing.names}:
        raise InputError(f"{path} has no results: add the SSQ's answers, or a column such as ssq_after or sway_after")
    lowest, visits = listing.form.lowest(first), list[Visit]()
    halves: dict[str, list[tuple[int, str]]] = {}  # each person's visits that wait for their other row
    for entry in listing.entries:
        condition = listing.spelled("condition", entry.cells.get("condition", entry.cells.get("group", "")))
        with located(entry.where):
            visit = _visit(entry, condition, lowest, replace(layout, sheet=None))
        waiting = halves.setdefault(visit.participant, [])
        if other := next((half for half in waiting[::-1] if _pairs(visits[half[0]], half[1], visit, entry.when)), None):
            waiting.remove(other)
            visits[other[0]] = _joined(visits[other[0]], visit)
        else:
            waiting += [(len(visits), entry.when)] * bool(entry.when)
            visits.append(visit)
    return [
        replace(
            visit,
            id=visit.id or str(number),
            condition=visit.condition or "unnamed",
            ending=visit.ending or "completed",
        )
        for number, visit in enumerate(visits, 1)
    ]


def _visit(entry: Entry, condition: str, lowest: int, layout: Layout) -> Visit:
    if entry.flaw:
        raise InputError(entry.flaw)
    if other := {entry.when, *entry.answers} - {"", *WHENS}:
        raise InputError(f"{other.pop()[:40]!r} is neither before nor after: keep those two, and a row for each visit")
    unsaid = entry.when or "after"
    numbers = {name: entry.number(name) for name in FACTS}
    for name, highest in _scales([3] * len(ITEMS)).items():
        numbers[f"{name}_change"] = entry.number(f"{name}_change", -highest, highest)
        for part in WHENS:
            column = name if part == unsaid and f"{name}_{part}" not in entry.cells else f"{name}_{part}"
            numbers[f"{name}_{part}"] = entry.number(column, 0, highest)
    sheets = {when or unsaid: read_answers(answers, first=lowest) for when, answers in entry.answers.items()}
    numbers |= {f"{name}_{when}": value for when, sheet in sheets.items() for name, value in _scales(sheet).items()}
    if ratings := _ratings(entry.cells.get("ratings_given", "")):
        numbers["peak_fms"] = numbers["peak_fms"] or max(fms for _, fms in ratings)
    files = (entry.file(f"sway_{part}") or (entry.file("sway") if part == unsaid else None) for part in WHENS)
    before, after = (read_sway(file, layout) if file else None for file in files)
    return Visit(
        id=entry.cells.get("visit", ""),
        participant=entry.person,
        condition=condition,
        ending=entry.cells.get("ending", "").lower(),
        before=before,
        after=after,
        numbers={name: value for name, value in numbers.items() if value is not None},
        simulated=entry.cells.get("simulated", "").lower() in ("yes", "true", "1"),
        closing=entry.cells.get("closing", "").lower(),
        answers=sheets,
        ratings=ratings,
        texts={name: entry.cells[name] for name in TEXTS if entry.cells.get(name)},
        left_out=entry.cells.get("left_out", ""),
    )


def _ratings(cell: str) -> list[tuple[float, float]]:
    parts = [
        re.fullmatch(r"(\d{1,6}) ?s ?: ?(\d\d?(?:\.\d+)?)", part.strip()) for part in cell.split(";") if part.strip()
    ]
    ratings = sorted((float(part[1]), float(part[2])) for part in parts if part and float(part[2]) <= 20)
    if len(ratings) < len(parts):
        raise InputError(f"ratings_given is {cell[:30]!r}, and must be ratings up to 20, as in '60 s: 2; 120 s: 5'")
    return ratings


def _scales(ratings: list[int]) -> dict[str, float]:
    scores = score(ratings)
    return {name: getattr(scores, name, scores.total) for name in SCALES}


def _pairs(one: Visit, its_when: str, other: Visit, when: str) -> bool:
    labels = ((one.id, other.id), (one.condition, other.condition))
    return {its_when, when} == set(WHENS) and all(a == b or not (a and b) for a, b in labels)


def _joined(one: Visit, other: Visit) -> Visit:
    either = ("id", "condition", "ending", "closing", "simulated", "left_out", "ratings")
    labels = {name: getattr(other, name) or getattr(one, name) for name in either}
    labels |= {name: getattr(one, name) | getattr(other, name) for name in ("numbers", "answers", "texts")}
    before, after = (
        one.before if other.before is None else other.before,
        one.after if other.after is None else other.after,
    )
    return replace(one, **labels, before=before, after=after)


def write_example(folder: Path, *, people: int = 11, seed: int = 0) -> Path:
    """Write a simulated study, two visits a person, in which sway and symptoms share a planted cause."""
    folder.mkdir(parents=True, exist_ok=True)
    random, rows = np.random.default_rng(seed), []
    for person in range(1, people + 1):
        wearer, size, susceptibility = SimulatedWearer(seed + person), random.uniform(1, 2), random.uniform(0.05, 1)
        for condition, dose in (("observe", 1.0), ("adapt", 0.7)):
            sickness, row = (
                susceptibility * dose,
                {"participant": f"S{person:02}", "condition": condition, "simulated": "yes"},
            )
            for part, level in (("before", 0.0), ("after", sickness)):
                row[f"sway_{part}"] = f"S{person:02}-{condition}-{part}.csv"
                sway = wearer.sway(2048, size * (1 + level * random.uniform(0.6, 1.0)))
                sway[:, 0] -= sway[0, 0]
                np.savetxt(
                    folder / row[f"sway_{part}"], sway[:, :3], "%.3f", ",", header="time_s,lr_mm,fb_mm", comments=""
                )
                scores = _scales(random.binomial(3, 0.02 + 0.4 * level, len(ITEMS)).tolist())
                row |= {f"{name}_{part}": str(value) for name, value in scores.items()}
            rows.append(row | _ride(sickness, np.random.default_rng([seed, len(rows)])))
    with (folder / "manifest.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "manifest.csv"


def _ride(sickness: float, random: np.random.Generator) -> dict[str, str]:
    """Up to ten minutes, with a rating in each, that stop at a rating of 15."""
    ratings = np.cumsum(random.poisson(2 * sickness, 10)).clip(max=20)
    ratings = ratings[: 1 + (ratings < 15).sum()]
    given = "; ".join(f"{60 * minute} s: {fms}" for minute, fms in enumerate(ratings, 1))
    ending = "sickness" if ratings[-1] >= 15 else "completed"
    return {"ending": ending, "duration_s": str(60 * len(ratings)), "ratings_given": given}
