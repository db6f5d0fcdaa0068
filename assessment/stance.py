"""The paper's measure: the jump in reconstruction loss from a stance before VR to one after."""

from dataclasses import dataclass

import numpy as np

from sealegs.detector.baseline import Baseline
from sealegs.detector.grid import LONGEST_GAP_S
from sealegs.detector.playback import cut
from sealegs.detector.timeline import Timeline
from sealegs.detector.types import CALIBRATION_S, HOP_S, SPAN_S, Array, InputError
from sealegs.detector.windows import ABSENT, NO_WINDOWS, Pause, Windows

SHORTEST_S = 20.0


@dataclass(frozen=True)
class Stance:
    """The windows of a stance's first 51.2 s, none of which spans a gap, and what is wrong with it."""

    windows: Windows
    flags: list[str]


def read_stance(rows: Array) -> Stance:
    """Leaning is kept, unlike in live scoring: after VR it may be the very thing measured.

    Raises:
        InputError: Under 20 s are usable.
    """
    rows = Timeline("board").push(rows)
    windows = Windows.join([NO_WINDOWS, *cut(rows, "board")])
    usable = np.array([pause not in ABSENT and pause is not Pause.STEP for pause in windows.pause], bool)
    start_s = windows.t_s[usable][0] - SPAN_S if usable.any() else 0.0
    within = windows.t_s <= start_s + CALIBRATION_S + HOP_S / 2
    usable_s = (usable & within).sum() * HOP_S + SPAN_S
    if usable_s < SHORTEST_S:
        raise InputError(f"under {SHORTEST_S:g} s of the stance are usable")
    steps = np.diff(rows[(rows[:, 0] >= start_s) & (rows[:, 0] <= start_s + CALIBRATION_S), 0])
    flags = [f"a gap of {gap:.1f} s" for gap in steps[steps > LONGEST_GAP_S][:5]]
    flags += [f"only {usable_s:.0f} s usable"] * bool(usable_s < CALIBRATION_S - 1)
    return Stance(windows[usable & within], flags)


def loss_jump(baseline: Baseline, after: Stance) -> tuple[float, float]:
    """Equation 6 of Wang et al. 2019, for a model fitted on the stance before; and the loss after."""
    loss = float(after.windows.losses(baseline).mean())
    return abs(loss - baseline.profile.final_loss), loss
