import numpy as np
import pytest

from sealegs.detector import InputError, calibrate
from sealegs.detector.calibration import gather
from support.signals import head, sway


def noise(rows, mm):
    return rows + np.random.default_rng(0).normal(0, mm, rows.shape) * [0, 1, 1, 0]


def test_the_papers_2048_samples_are_enough_and_fewer_are_not():
    assert len(gather(sway(51.2), "board")) > 490
    with pytest.raises(InputError, match=r"needs 51\.2"):
        gather(sway(50), "board")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (sway(60, gain=0), "flat"),
        (noise(sway(60, gain=0), 0.5), "flat"),
        (sway(60, kg=0), "nobody is on the board"),
        (sway(60, gain=12), "restless"),
        (sway(60, gain=30), "restless"),
        ([], "0.0 s of usable"),
        ([[1, 2]], "time_s, lr_mm"),
    ],
)
def test_bad_baselines_are_refused_with_the_reason(rows, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(rows)


def test_twenty_seconds_of_a_still_head_will_do():
    assert calibrate(head(21), signal="head").profile.body == pytest.approx(1700, abs=2)
    with pytest.raises(InputError, match="needs 20"):
        calibrate(head(15), signal="head")


def test_noise_chooses_the_filter(baseline):
    assert baseline.profile.cutoff_hz == 6
    assert calibrate(noise(sway(60), 0.5)).profile.cutoff_hz == 2.5
