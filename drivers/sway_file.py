"""The one reader for sway files. What neither the header nor an option settles is refused, never guessed."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sealegs.detector.types import Array, InputError, located

from .headings import Headings
from .loads import (
    CORNERS,
    GRAVITY,
    IN_A_SECOND,
    MM_IN,
    Length,
    TimeUnit,
    from_cells,
    from_forces,
    without_empty_positions,
)
from .table import read_table

_KG_IN = {"kg": 1.0, "g": 1e-3, "n": 1 / GRAVITY, "lb": 0.45359237}
_MM_IN_MOMENT = {"nm": 1000.0, "ncm": 10.0, "nmm": 1.0}


@dataclass(frozen=True)
class Layout:
    """What a file's header may leave open.

    Attributes:
        units: Of position, or of the length in the moments.
        forward: The file's axis that points forward. "any" is for measures that do not depend on it.
        columns: Names for the columns, separated by commas, in place of the header.
        spacing: Distances between load cells in mm, as WIDTHxDEPTH.
    """

    units: Length | None = None
    forward: Literal["x", "y", "-x", "-y", "any"] | None = None
    rate_hz: float | None = None
    time_unit: TimeUnit | None = None
    columns: str | None = None
    spacing: str | None = None


def read_sway(path: Path, layout: Layout) -> Array:
    """Board rows from positions, forces with moments, or four corner loads. An empty board has weight 0.

    Raises:
        InputError: The message names the cause, or the option to give.
    """
    table = read_table(path)
    with located(path):
        if layout.columns:
            table = replace(table, names=layout.columns.lower().split(","))
            if len(table.names) != table.width:
                raise InputError(f"--columns names {len(table.names)} columns, and the file has {table.width}")
        headings = Headings(table.names)
        roles = _choose(headings, layout)
    values = dict(zip(roles, table.numbers([headings.index(role) for role in roles]).T, strict=True))
    with located(path), np.errstate(invalid="ignore", over="ignore"):  # garbled rows are dropped and counted later
        return _rows(values, headings, layout)


def _choose(headings: Headings, layout: Layout) -> list[str]:
    if not headings.names:
        raise InputError("there is no header: give --columns, such as time_s,lr_mm,fb_mm or fx,fy,fz,mx,my,mz")
    kinds = [("lr", "fb"), ("x", "y"), ("fz", "mx", "my"), CORNERS]
    kind = next((kind for kind in (kinds[::-1] if layout.spacing else kinds) if all(map(headings.has, kind))), None)
    if kind is None:
        raise InputError(
            f"no column gives a position, forces with moments, or corner loads ({', '.join(headings.names)[:120]}). "
            "Raw amplifier channels need the maker's software to give a position; other names need --columns"
        )
    if not headings.has("time") and not layout.rate_hz:
        raise InputError("there is no time column: give --rate, in samples a second")
    load = [role for role in ("weight", "fz") if headings.has(role) and len(kind) == 2][:1]
    return [*kind, *load, *["time"][: not layout.rate_hz]]


def _rows(values: dict[str, Array], headings: Headings, layout: Layout) -> Array:
    first, second, *_ = values
    load_role: str
    if first in CORNERS:
        if not (spacing := re.fullmatch(r"(\d+\.?\d*)[x×](\d+\.?\d*)", (layout.spacing or "").lower())):
            raise InputError("give --spacing, the mm between the cells as WIDTHxDEPTH (a Wii board's is 433x238)")
        centre = from_cells(
            np.column_stack([values[corner] for corner in CORNERS]), float(spacing[1]), float(spacing[2])
        )
        position, load, load_role = centre[:, :2], centre[:, 2], first
    else:
        load_role = "weight" if "weight" in values else "fz"
        load = values.get(load_role, np.full(len(values[first]), np.nan))
        if first == "fz":
            scales = [_scale(headings, role, _MM_IN_MOMENT, layout.units) for role in ("my", "mx")]
            position = from_forces(load, values["mx"], values["my"]) * scales
        else:
            position = np.column_stack(
                [values[role] * _scale(headings, role, MM_IN, layout.units) for role in (first, second)]
            )
        if first != "lr":
            position = _turned(position, layout)
    time_s = np.arange(len(load)) / layout.rate_hz if layout.rate_hz else _seconds(values["time"], headings, layout)
    rows = np.column_stack(
        [time_s, position, _weight_kg(np.abs(load) if load_role == "fz" else load, headings.unit(load_role))]
    )
    return without_empty_positions(rows[~_dropouts(position)])


def _scale(headings: Headings, role: str, known: dict[str, float], option: Length | None) -> float:
    stated = known.get(headings.unit(role))
    if stated and option and stated != MM_IN[option]:
        raise InputError(f"the header says {headings.unit(role)}, and --units says {option}")
    if not stated and headings.unit(role):
        raise InputError(f"the unit {headings.unit(role)!r} is unknown: name the columns with --columns")
    if not stated and not option:
        raise InputError("the header gives no unit of length: give --units mm, cm or m")
    return stated or MM_IN[str(option)]


def _turned(position: Array, layout: Layout) -> Array:
    if layout.forward is None:
        raise InputError("labs differ on which of x and y points forward: give --forward x or --forward y")
    sign = -1 if layout.forward.startswith("-") else 1
    return np.asarray(position[:, ::-1] if layout.forward.endswith("x") else position) * [1, sign]


def _seconds(stamps: Array, headings: Headings, layout: Layout) -> Array:
    # Rows that share a stamp were logged by a coarse clock, so they are spread up to the next one.
    steps = np.diff(stamps)
    if (steps == 0).any() and (steps > 0).any():
        fresh = np.flatnonzero(np.r_[True, steps != 0])
        spread = np.interp(np.arange(len(stamps)), fresh, stamps[fresh])
        strides = np.repeat(np.diff(stamps[fresh], append=np.nan), np.diff(fresh, append=len(stamps)))
        stamps = np.where((strides > 0) & (strides <= 3 * np.median(steps[steps > 0])), spread, stamps)
    unit = layout.time_unit or headings.unit("time")
    if unit not in IN_A_SECOND:
        # Only one unit gives a rate that a board could have, except where the column merely counts rows.
        step = np.median(steps[steps > 0]) if (steps > 0).any() else 0
        if unit or not (2e-4 <= step <= 0.25 or 2 <= step <= 200):
            raise InputError("the header does not settle the unit of time: give --time-unit s, ms or us, or --rate")
        unit = "s" if step < 1 else "ms"
    return stamps / IN_A_SECOND[unit]


def _weight_kg(load: Array, unit: str) -> Array:
    if unit in _KG_IN or np.isnan(load).all():
        return load * _KG_IN.get(unit, 1.0)
    # A load in no known unit cannot weigh anyone, but still shows when nobody is there.
    return np.where(load <= 0.15 * np.nanquantile(load, 0.9), 0.0, np.nan)


def _dropouts(position: Array) -> NDArray[np.bool_]:
    """Rows of exact zeros away from the path, which some software writes for a lost sample."""
    zero = (position == 0).all(axis=1)
    if zero.any() and not zero.all():
        index = np.arange(len(zero))
        zero &= np.interp(index, index[~zero], np.hypot(*position[~zero].T)) > 2
    return np.asarray(zero & (not zero.all()))
