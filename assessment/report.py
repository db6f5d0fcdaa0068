"""The study's report: one HTML file that needs nothing else."""

import base64
import io
import math
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files

import jinja2
import numpy as np
from matplotlib.figure import Figure

from sealegs.detector.types import Array, Model

from . import regression
from .regression import Line, People
from .study import LOSSES, SCALES, Result

LABELS = {
    "loss_jump": "Loss jump",
    "paper_loss_jump": "Loss jump, the paper's model",
    "velocity_mm_s_change": "Sway speed change",
    "area_mm2_change": "Sway area change",
    "mean_frequency_hz_change": "Sway frequency change",
    "ssq_change": "SSQ change",
    "nausea_change": "Nausea",
    "oculomotor_change": "Oculomotor",
    "disorientation_change": "Disorientation",
    "peak_fms": "Peak rating",
    "duration_s": "Duration, s",
    "mean_speed": "Mean speed",
}
PREDICTORS = tuple(LABELS)[:5]
OUTCOMES = ("ssq_change", "loss_jump", "peak_fms", "duration_s", "mean_speed")


def complete(results: Sequence[Result], *names: str) -> tuple[Array, People]:
    """These numbers as rows, and the people, of the visits that have them all."""
    values = np.array([[result.numbers.get(name, math.nan) for result in results] for name in names])
    kept = np.isfinite(values).all(axis=0)
    return values[:, kept], np.unique(
        np.array([result.visit.participant for result in results])[kept], return_inverse=True
    )[1]


def relate(results: Sequence[Result], first: str, second: str = "ssq_change") -> tuple[float, float, float]:
    """The correlation of two numbers, and its interval."""
    (x, y), people = complete(results, first, second)
    return regression.correlation(x, y, people)


def fit_line(results: Sequence[Result], name: str = "loss_jump") -> Line | None:
    """SSQ change as a line in one number."""
    (x, y), people = complete(results, name, "ssq_change")
    return Line.fit(x, y, people, simulated=any(result.visit.simulated for result in results))


def finding(results: Sequence[Result]) -> str:
    """The result in a sentence or two."""
    line, (r, low, high) = fit_line(results), relate(results, "loss_jump")
    if line is None or math.isnan(low):
        return f"Too little to tell: it takes complete visits by {regression.FEWEST_PEOPLE} people, whose scores vary."
    verdict = "SSQ change rose with the loss jump" if low > 0 else "SSQ change fell as the loss jump rose"
    if low <= 0 <= high or line.error >= line.constant_error:
        verdict = "No relation between the loss jump and SSQ change was shown"
    errors = f"Left-out people were predicted to {line.error:.1f} SSQ points (a constant: {line.constant_error:.1f})."
    return f"{verdict}: r = {r:.2f} (95% interval {low:.2f} to {high:.2f}). {errors}"


def render(results: Sequence[Result], models: Sequence[Model]) -> str:
    """The page."""
    present = [name for name in LABELS if complete(results, name)[0].size]
    matrix = [
        name
        for name in (*(f"{LOSSES[model]}_jump" for model in models), *(f"{scale}_change" for scale in SCALES))
        if name in present
    ]
    outcomes = [name for name in OUTCOMES if name in present]
    conditions = []
    for condition in sorted({result.visit.condition for result in results}):
        own = [result for result in results if result.visit.condition == condition]
        means = [regression.mean(values[0], people) for values, people in (complete(own, name) for name in outcomes)]
        conditions.append((condition, len(own), Counter(result.visit.ending for result in own), means))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["number"] = lambda value, digits=2: (
        "–" if math.isnan(value) else f"{value:.{digits}f}".replace("-", "−")
    )
    paired, people = complete(results, "loss_jump", "ssq_change")
    return environment.from_string((files(__package__) / "templates" / "study.html").read_text("utf-8")).render(
        results=results,
        labels=LABELS,
        finding=finding(results),
        simulated=any(result.visit.simulated for result in results),
        paired=paired.shape[1],
        people=len(set(people)),
        enough=regression.ENOUGH_PEOPLE,
        severe=sum(result.numbers["ssq_after"] > regression.HIGHEST_SSQ for result in results),
        matrix=[(row, [relate(results, row, column) for column in matrix[:place]]) for place, row in enumerate(matrix)],
        predictors=[(name, relate(results, name), fit_line(results, name)) for name in PREDICTORS if name in present],
        outcomes=outcomes,
        conditions=conditions,
        figures=[(LABELS[f"{LOSSES[model]}_jump"], _draw(results, model)) for model in models if paired.size],
        version=version("sealegs"),
    )


def _draw(results: Sequence[Result], model: Model) -> str:
    name, figure = LOSSES[model], Figure((9.5, 3.9), layout="constrained")
    scatter, curves = figure.subplots(1, 2)
    for place, condition in enumerate(sorted({result.visit.condition for result in results})):
        values, _ = complete(
            [each for each in results if each.visit.condition == condition], f"{name}_jump", "ssq_change"
        )
        scatter.plot(*values, "os^Dv"[place % 5], label=" " + condition[:30].replace("$", r"\$"))
    if line := fit_line(results, f"{name}_jump"):
        ends = np.array([line.lowest, line.highest])
        scatter.plot(ends, line.slope * ends + line.intercept, "k-", label=f" {line.slope:.1f} x {line.intercept:+.1f}")
    scatter.set(xlabel="Loss jump", ylabel="SSQ after − before", title="Regression")
    scatter.legend()
    for result in results:
        if curve := result.curves.get(model):
            curves.plot(range(1, len(curve) + 1), curve, color="#0b6e8a", alpha=0.4, linewidth=1)
            curves.plot(
                [len(curve), 1.2 * len(curve)],
                [curve[-1], result.numbers[f"{name}_after"]],
                ":o",
                color="#bd2130",
                alpha=0.5,
                markevery=[1],
            )
    epochs = max((len(result.curves.get(model, ())) for result in results), default=1)
    curves.set_xticks([1, epochs // 2, epochs, 1.2 * epochs], ["1", f"{epochs // 2}", f"{epochs}", "after"])
    curves.set(xlabel="Epoch", ylabel="Loss", title="Training before VR, then the loss after (dots)")
    figure.savefig(picture := io.BytesIO(), format="png", dpi=150)
    return base64.b64encode(picture.getvalue()).decode()
