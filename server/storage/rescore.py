"""An exported recording through the detector again, with the models and thresholds that it had live."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sealegs.detector.baseline import Baseline
from sealegs.detector.monitor import Monitor, Reading
from sealegs.detector.playback import cut
from sealegs.detector.types import InputError

from .export import FORMAT


def rescore(export: Path) -> list[tuple[Reading, float | None]]:
    """Each reading made afresh from the samples, beside the score that was recorded.

    Raises:
        InputError: The file is not an export.
    """
    try:
        with zipfile.ZipFile(export) as archive:
            return _rescore(archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{export} is not a Sealegs export as it was written: {error}") from None


def _rescore(archive: zipfile.ZipFile) -> list[tuple[Reading, float | None]]:
    def table(name: str) -> Iterable[dict[str, str]]:
        return csv.DictReader(io.TextIOWrapper(archive.open(name), "utf-8-sig", newline=""))

    about = json.loads(archive.read("session.json"))
    if about["format"] > FORMAT:
        raise InputError("a newer Sealegs wrote this export: upgrade to read it")
    if "scores.csv" not in archive.namelist():
        return []
    # The recording gives only the schedule: which model and threshold applied when, and when evidence expired.
    live = {
        float(row["time_s"]): (row["model"], float(row["threshold"]), row["score"])
        for row in table("scores.csv")
        if row["time_s"]
    }
    expired = {float(row["time_s"]) for row in table("events.csv") if row["kind"] == "expired" and row["time_s"]}
    if not live:
        return []
    models = {
        number: Monitor(Baseline.from_bytes(archive.read(f"model-{number}.safetensors")))
        for number in {entry[0] for entry in live.values()}
    }
    rows = np.array([[float(cell or "nan") for cell in row.values()] for row in table("sway.csv")])
    results = []
    for windows in cut(rows[:, :-2], about["steering"], rows[:, -2]):
        for index, t_s in enumerate(windows.t_s.tolist()):
            if t_s in live:
                number, threshold, score = live[t_s]
                monitor = models[number]
                monitor.threshold = threshold
                results.append((monitor.score(windows[index : index + 1])[0], float(score) if score else None))
                if t_s in expired:
                    monitor.forget()
    return results
