"""From a study's visits to one row of results each."""

import csv
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from sealegs.detector.types import Array, InputError, Model

from .posturography import measure, stretches
from .regression import Line
from .sheets import as_text
from .stance import loss_jump, read_stance

SCALES = ("ssq", "nausea", "oculomotor", "disorientation")
SWAY = ("area_mm2", "velocity_mm_s", "mean_frequency_hz")
FACTS = ("duration_s", "mean_speed", "lowest_speed", "ratings", "peak_fms", "last_fms", "delay_s")
LOSSES: dict[Model, str] = {"compact": "loss", "paper": "paper_loss"}


@dataclass(frozen=True)
class Visit:
    """One person's visit. Whatever is missing, as after a dropout, is left out.

    Attributes:
        numbers: Any of `FACTS`, and each of `SCALES` followed by `_before` or `_after`.
    """

    id: str
    participant: str
    condition: str
    ending: str
    before: Array | None
    after: Array | None
    numbers: dict[str, float]
    simulated: bool = False
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Result:
    """A visit's numbers, with NaN for what is missing, and each model's training curve."""

    visit: Visit
    numbers: dict[str, float]
    flags: list[str]
    curves: dict[Model, list[float]] = field(default_factory=dict)


def analyse_visit(visit: Visit, models: Sequence[Model]) -> Result:
    """Fit on the stance before, and compare the one after."""
    from sealegs.detector.fitting import fit

    pairs = (*SCALES, *SWAY)
    names = [f"{name}_{part}" for name in SCALES for part in ("before", "after", "change")] + list(FACTS)
    names += [f"{LOSSES[model]}_{part}" for model in models for part in ("before", "after", "jump")]
    names += [f"{name}_{part}" for name in SWAY for part in ("before", "after", "change")]
    result, stances = Result(visit, dict.fromkeys(names, math.nan) | visit.numbers, list(visit.flags)), []
    for part, rows in (("before", visit.before), ("after", visit.after)):
        try:
            if rows is None:
                raise InputError("not recorded")
            stance = read_stance(rows)
            span = (rows[:, 0] >= stance.windows.t_s[0] - 2) & (rows[:, 0] <= stance.windows.t_s[-1])
            measures = measure(*stretches(rows[span]))
        except InputError as error:
            result.flags.append(f"sway {part}: {error}")
            continue
        stances.append(stance)
        result.flags.extend(f"sway {part}: {flag}" for flag in stance.flags)
        result.numbers.update({f"{name}_{part}": getattr(measures, name) for name in SWAY})
    for model in models if len(stances) == 2 else ():
        baseline = fit(stances[0].windows, "board", model, curve=result.curves.setdefault(model, []))
        jump, after = loss_jump(baseline, stances[1])
        losses = {"before": baseline.profile.final_loss, "after": after, "jump": jump}
        result.numbers.update({f"{LOSSES[model]}_{part}": loss for part, loss in losses.items()})
    result.numbers.update(
        {f"{name}_change": result.numbers[f"{name}_after"] - result.numbers[f"{name}_before"] for name in pairs}
    )
    return result


def analyse(visits: Sequence[Visit], models: Sequence[Model], progress: Callable[[float], object]) -> list[Result]:
    """Every visit, on all cores where the work outweighs starting them."""
    results = []
    with ExitStack() as stack:
        parallel = "paper" in models or len(visits) > 100
        spread = stack.enter_context(ProcessPoolExecutor(mp_context=get_context("spawn"))).map if parallel else map
        for result in spread(partial(analyse_visit, models=models), visits):
            results.append(result)
            progress(len(results) / len(visits))
    return results


def write_csv(results: Sequence[Result], target: Path, line: Line | None) -> None:
    """One row a visit, with a saved line's prediction if there is one."""
    with target.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        predicted = ["predicted_ssq_change"] if line else []
        writer.writerow(
            ["visit", "participant", "condition", "ending", "simulated", *results[0].numbers, *predicted, "flags"]
        )
        for result in results:
            visit, numbers, flags = result.visit, list(result.numbers.values()), result.flags
            if line:
                change, doubts = line.predict(result.numbers["loss_jump"])
                numbers, flags = [*numbers, change], flags if math.isnan(change) else flags + doubts
            texts = map(as_text, (visit.id, visit.participant, visit.condition, visit.ending))
            writer.writerow(
                [*texts, visit.simulated, *("" if math.isnan(n) else f"{n:.6g}" for n in numbers), "; ".join(flags)]
            )
