"""A study as the user's own files, listed in a spreadsheet; and a simulated one to learn from."""

import csv
import re
from pathlib import Path

import numpy as np

from sealegs.detector.types import Array, InputError, located
from sealegs.drivers.simulator import SimulatedWearer
from sealegs.drivers.sway_file import Layout, read_sway
from sealegs.drivers.table import column_name, read_cells

from .questionnaire import ITEMS, score
from .study import FACTS, SCALES, Visit

REQUIRED = ("participant", "sway_before", "sway_after", "ssq_before", "ssq_after")
_WORST = score([3] * len(ITEMS))
_HIGHEST = {f"{name}_{part}": getattr(_WORST, name, _WORST.total) for name in SCALES for part in ("before", "after")}


def read_manifest(path: Path, layout: Layout) -> list[Visit]:
    """Every visit, with its files read. Paths are relative to the manifest.

    Raises:
        InputError: The message names the row.
    """
    rows = read_cells(path)
    headings = [list(map(column_name, cells)) for _, cells in rows]
    start = next((place for place, names in enumerate(headings) if set(REQUIRED) <= set(names)), None)
    if start is None:
        raise InputError(f"{path} needs a header with the columns {', '.join(REQUIRED)}")
    names = headings[start]
    visits: list[Visit] = []
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path} has two {twice[0]} columns")
    spellings: dict[str, str] = {}  # P01 and p01 are one person, or they would sit on both sides of a split
    for (line, cells), plain in zip(rows[start + 1 :], headings[start + 1 :], strict=True):
        if plain == names:
            continue
        with located(f"{path}, row {line}"):
            if any(cells[len(names) :]):
                raise InputError("it has more cells than the header")
            row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
            row |= {
                key: spellings.setdefault(f"{key} {row[key].casefold()}", row[key])
                for key in ("participant", "condition")
                if key in row
            }
            visits.append(_visit(row, str(len(visits) + 1), path.parent, layout))
    return visits


def _visit(row: dict[str, str], number: str, folder: Path, layout: Layout) -> Visit:
    def sway(name: str) -> Array | None:
        return read_sway(folder / row[name].replace("\\", "/"), layout) if row[name] else None

    if not row["participant"] or not any(row[name] for name in REQUIRED[1:]):
        raise InputError("it needs a participant, and a file or a score")
    numbers = {}
    for name in (name for name in (*_HIGHEST, *FACTS) if row.get(name, "").lower() not in ("", "na", "n/a")):
        highest = _HIGHEST.get(name, 1e6)
        if (
            not re.fullmatch(r"\d+([.,]\d*)?([eE][-+]?\d+)?", row[name])
            or (value := float(row[name].replace(",", "."))) > highest + 0.01
        ):
            raise InputError(f"{name} is {row[name][:30]!r}, and must be a number from 0 to {highest:g}")
        numbers[name] = value
    return Visit(
        id=row.get("visit") or number,
        participant=row["participant"],
        condition=row.get("condition") or "unnamed",
        ending=row.get("ending", "").lower() or "completed",
        before=sway("sway_before"),
        after=sway("sway_after"),
        numbers=numbers,
        simulated=row.get("simulated", "").lower() in ("yes", "true", "1"),
    )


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
                scores = score(random.binomial(3, 0.02 + 0.4 * level, len(ITEMS)).tolist())
                row |= {f"{name}_{part}": str(getattr(scores, name, scores.total)) for name in SCALES}
            rows.append(row)
    with (folder / "manifest.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "manifest.csv"
