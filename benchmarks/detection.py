"""Detection and false alerts, cross-validated by person. Prints the tables of docs/detection.md and draws its plot.

python benchmarks/detection.py DATA [--paper-people N]
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import lfilter

from sealegs.assessment.corpus import board_people, head_people
from sealegs.detector import Baseline, InputError, replay
from sealegs.detector.baseline import Profile
from sealegs.detector.calibration import gather
from sealegs.detector.evidence import THRESHOLDS
from sealegs.detector.fitting import describe, fit
from sealegs.detector.training.pretraining import choose_unit, pairings, pretrain

FOLDS = 5
BOARD_ROWS = ["normal", "firm-closed", "moving-scene", "foam"]


@dataclass(frozen=True)
class Rival(Baseline):
    """A simple detector in the same pipeline: sway speed, or with `basis`, the residual of a windowed PCA."""

    basis: np.ndarray | None = None

    def measure(self, windows):
        inputs = self.profile.inputs(windows.sway_mm)
        if self.basis is not None:
            flat = inputs.reshape(len(inputs), -1)
            inputs = (flat - flat @ self.basis.T @ self.basis).reshape(inputs.shape)
        loss = (inputs**2).mean(axis=(1, 2)) + 1e-9
        return loss, np.log(loss)[:, None].repeat(2, axis=1)


def learn_rival(windows, signal, components):
    profile = describe(windows, Profile(signal))
    flat = profile.inputs(windows.sway_mm).reshape(len(windows), -1)
    rival = Rival(profile, {}, np.linalg.svd(flat, full_matrices=False)[2][:components] if components else None)
    return replace(rival, profile=replace(profile, usual=tuple(rival.measure(windows)[1].mean(axis=0))))


def cheapen(rows, *, noise=False, slow=False, lossy=False):
    random = np.random.default_rng(int(abs(rows[:, 1].sum()) * 1000))
    rows = rows[:: 2 if slow else 1].copy()
    rows[:, 1:3] += random.normal(0, 0.5 * noise, (len(rows), 2))
    return rows[random.random(len(rows)) >= 0.05 * lossy]


def amplify(rows):
    """A synthetic positive: the head swings 2.5 times as wide about its 2 s mean, by at most 5 cm more."""
    flat, step = rows[:, [1, 3]] - rows[0, [1, 3]], np.median(np.diff(rows[:, 0])) / 2
    swing = flat - lfilter([step], [1, step - 1], flat, axis=0)
    louder = rows.copy()
    louder[:, [1, 3]] += 0.05 * np.tanh(1.5 * swing / 0.05)
    return louder


def ride():
    time_s = np.arange(0, 60, 0.1)
    return np.column_stack([time_s, 0 * time_s, 0 * time_s, 0.2 * np.sin(0.2 * np.pi * time_s), *np.zeros((3, 600))])


def trials(person, signal, learn, *, duration_s=51.2, spoil=lambda rows: rows, motion=(), threshold=1.0):
    """One record for each of a person's recordings. A refused baseline leaves them unscored."""
    for first, others in pairings(person.normal, signal):
        changed = person.changed or [("amplified", amplify(rows)) for rows in others if signal == "head"]
        try:
            baseline = learn(gather(spoil(first), signal, duration_s))
        except InputError:
            baseline = None
        for condition, rows in [*(("normal", rows) for rows in others), *changed]:
            record = {"row": "foam" if condition.startswith("foam") else condition, "refused": baseline is None}
            record |= {"peak": 0, "alerts": [], "scored": 0, "seconds": rows[-1, 0], "speeds": [1]}
            if baseline:
                result = replay(baseline, spoil(rows), motion=motion, threshold=threshold)
                record |= {"peak": result.peak, "alerts": result.alerts, "scored": result.scored_fraction}
                record["speeds"] = result.speeds
            speeds = np.array(record.pop("speeds"))
            yield record | {"slowed": (speeds < 0.95).mean(), "lowest": speeds.min()}


def run_fold(data, signal, paper_people, fold):
    people = board_people(data) if signal == "board" else head_people(data)
    training = [p.normal for place, p in enumerate(people) if place % FOLDS != fold and p.study != "vr"]
    population = pretrain(training, signal)
    ours = partial(fit, signal=signal, population=population)
    methods = {"Sealegs": (ours, {}), "Sealegs, 20 s calibration": (ours, {"duration_s": 20})}
    methods |= {f"Sealegs, {name} sensitivity": (ours, {"threshold": THRESHOLDS[name]}) for name in ("low", "high")}
    for name, components in (("Sway speed", 0), ("Windowed PCA", 12)):
        learn = partial(learn_rival, signal=signal, components=components)
        unit = choose_unit(training, signal, learn)
        methods[name] = (lambda windows, learn=learn, unit=unit: learn(windows).with_unit(unit), {})
    if signal == "board":
        methods["Sealegs, given a 0.1 Hz ride"] = (ours, {"motion": ride()})
        faults = {"0.5 mm noise": ["noise"], "20 Hz": ["slow"], "5% lost": ["lossy"]}
        for name, flags in (faults | {"all three": ["noise", "slow", "lossy"]}).items():
            methods[f"Sealegs, {name}"] = (ours, {"spoil": partial(cheapen, **dict.fromkeys(flags, True))})
    results = defaultdict(dict)
    for place in range(fold, len(people), FOLDS):
        for name, (learn, options) in methods.items():
            results[name][place] = list(trials(people[place], signal, learn, **options))
        # The design was tuned on the even places alone.
        if place % 2:
            results["Sealegs, people not tuned on"][place] = results["Sealegs"][place]
        if signal == "board" and place % 2 and place < 2 * paper_people:
            results["Paper's model"][place] = list(trials(people[place], signal, partial(ours, model="paper")))
            results["Sealegs, the same people"][place] = results["Sealegs"][place]
    return dict(results)


def alerted(people, row):
    """Percent of recordings with an alert, and a 95% interval from resampling people."""
    own = ([bool(record["alerts"]) for record in records if record["row"] == row] for records in people.values())
    counts = np.array([(sum(hits), len(hits)) for hits in own if hits])
    if not len(counts):
        return "–"
    hits, total = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1).T
    low, high = np.percentile(100 * hits / total, [2.5, 97.5])
    return f"{100 * counts[:, 0].sum() / counts[:, 1].sum():.1f} ({low:.0f}–{high:.0f})"


def column(people, row, key):
    return [record[key] for records in people.values() for record in records if record["row"] == row]


def report(results, rows):
    print(f"\n| Method | People | {' | '.join(rows)} | Delay, s | False alerts an hour | Slowed, % | Scored, % |")
    print("|---" * (len(rows) + 6) + "|")
    for name, people in results.items():
        normal = partial(column, people, "normal")
        delay = np.median([alerts[0][0] for alerts in column(people, rows[-1], "alerts") if alerts])
        hourly = sum(map(len, normal("alerts"))) / (np.dot(normal("scored"), normal("seconds")) / 3600)
        cells = [name, len(people), *(alerted(people, row) for row in rows), f"{delay:.1f}", f"{hourly:.1f}"]
        cells += [f"{100 * np.mean(normal('slowed')):.1f}", f"{100 * np.mean(normal('scored')):.0f}"]
        print(f"| {' | '.join(map(str, cells))} |")
    print(f"\nBaselines refused: {np.mean(column(results['Sealegs'], 'normal', 'refused')):.1%}")


def draw(results, target):
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for axis, signal, row in zip(axes, ("board", "head"), ("firm-closed", "amplified"), strict=True):
        for name, style in (("Sealegs", "-"), ("Sway speed", "--"), ("Windowed PCA", ":")):
            normal, changed = (np.array(column(results[signal][name], each, "peak")) for each in ("normal", row))
            thresholds = np.linspace(0.01, 2.99, 300)[:, None]
            axis.plot(100 * (normal > thresholds).mean(1), 100 * (changed > thresholds).mean(1), style, label=name)
            axis.plot(100 * (normal > 1).mean(), 100 * (changed > 1).mean(), "o", color=axis.lines[-1].get_color())
        axis.set(xlim=(-0.5, 20), ylim=(0, 60 if signal == "board" else 102), title=signal.capitalize())
        axis.set(xlabel="Normal recordings alerted, %", ylabel=f"{row.capitalize()} recordings alerted, %")
        axis.grid(alpha=0.3)
    axes[0].legend(title="Dots: default threshold")
    figure.savefig(target, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--paper-people", type=int, default=12, help="its fit takes half a minute a person")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/detection.png"))
    options = parser.parse_args()
    results = {"board": defaultdict(dict), "head": defaultdict(dict)}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for signal, merged in results.items():
            for fold in pool.map(partial(run_fold, options.data, signal, options.paper_people), range(FOLDS)):
                for name, people in fold.items():
                    merged[name] |= people
            report(merged, BOARD_ROWS if signal == "board" else ["normal", "amplified"])
    lowest = column(results["board"]["Sealegs, given a 0.1 Hz ride"], "moving-scene", "lowest")
    print(f"Given the ride, {sum(speed >= 0.9 for speed in lowest)} of {len(lowest)} moving scenes keep 90% speed")
    draw(results, options.plot)


if __name__ == "__main__":
    main()
