"""The sickness estimate, cross-validated by person, beside simple baselines; and whether physiology has any skill.

python benchmarks/estimate.py DATA
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from sealegs.assessment.corpus import rated_rides
from sealegs.detector.estimate import Estimator
from sealegs.detector.training.estimate_fitting import fit_constants, report_rows

FOLDS = 5


def summarise(name, people):
    """`people` holds, for each person, rows of error and whether the interval covered it."""
    sums = np.array([(np.square(rows[:, 0]).sum(), rows[:, 1].sum(), len(rows)) for rows in people])
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.percentile(np.sqrt(resampled[:, 0] / resampled[:, 2]), [2.5, 97.5])
    error, covered, count = sums.sum(axis=0)
    coverage = "–" if np.isnan(covered) else f"{covered / count:.0%}"
    print(f"| {name} | {len(people)} | {np.sqrt(error / count):.2f} ({low:.2f}–{high:.2f}) | {coverage} |")


def rides(data):
    people, results = rated_rides(data), defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        training = [ride for place, person in enumerate(people) if place % FOLDS != fold for ride in person]
        constants, mean = fit_constants(training), np.nanmean(np.concatenate(training)[:, 7])
        for place in range(fold, len(people), FOLDS):
            for ride in people[place]:
                truth, asked, no_interval = ride[:, 7], report_rows(ride[:, 0]) > 0, np.full((len(ride), 2), np.nan)
                held = truth[np.maximum.accumulate(np.where(asked, np.arange(len(ride)), 0))]
                guesses = {
                    "Sealegs, a report a minute": Estimator(constants).move(ride, np.where(asked, truth, np.nan)),
                    "Holding the last report": np.column_stack([held, no_interval]),
                    "Sealegs, no report": Estimator(constants).move(ride),
                    "A constant": np.column_stack([np.full(len(ride), mean), no_interval]),
                }
                for name, (fms, low, high) in ((name, guess.T) for name, guess in guesses.items()):
                    rows = np.column_stack([fms - truth, ((low <= truth) & (truth <= high)) + 0 * low])
                    # The model's form was chosen on the even places alone.
                    for label in [name, f"{name}, people not tuned on"][: 1 + (place % 2 and "Sealegs" in name)]:
                        results[label][place].append(rows[np.isfinite(rows[:, 0])])
    for name, by_person in results.items():
        summarise(name, [np.concatenate(rows) for rows in by_person.values()])


def coaster(data):
    tables = [np.genfromtxt(path, delimiter=",", names=True) for path in sorted((data / "coaster").glob("*.csv"))]
    names = [name for name in tables[0].dtype.names if name.endswith("_change_pct")]
    people = [np.column_stack([table[name] for name in (*names, "rating")]) for table in tables]
    people = [rows[np.isfinite(rows).all(axis=1)] for rows in people]
    errors = defaultdict(list)
    for place, own in enumerate(people):
        others = np.concatenate(people[:place] + people[place + 1 :])
        centre, scale = others.mean(axis=0), others.std(axis=0)
        known, unknown = ((rows - centre)[:, :-1] / scale[:-1] for rows in (others, own))
        ridge = np.linalg.solve(
            known.T @ known + len(known) * 0.1 * np.eye(len(names)), known.T @ (others - centre)[:, -1]
        )
        for name, guess in (("Coaster: a constant", centre[-1]), ("Coaster: ridge", centre[-1] + unknown @ ridge)):
            errors[name].append(np.column_stack([guess - own[:, -1], np.full(len(own), np.nan)]))
    for name, rows in errors.items():
        summarise(name, rows)


if __name__ == "__main__":
    print("| Method | People | RMSE | Covered |\n|---|---|---|---|")
    rides(Path(sys.argv[1]))
    coaster(Path(sys.argv[1]))
