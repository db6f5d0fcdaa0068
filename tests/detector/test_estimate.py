import json

import numpy as np
import pytest

from sealegs.assessment.corpus import rated_rides
from sealegs.detector import Estimator
from sealegs.detector.training.estimate_fitting import fit_constants, report_rows
from support import sealegs, shared
from support.signals import motion, save


def estimate(rows, reports=None):
    return Estimator().move(rows, reports)


def reports(rows, **at):
    column = np.full(len(rows), np.nan)
    column[np.searchsorted(rows[:, 0], [int(time[1:]) for time in at])] = list(at.values())
    return column


def test_it_uses_no_later_data():
    rows = motion(200, accel=3)
    other = np.concatenate([rows[:1000], motion(100, start=100, accel=9)])
    first, second = estimate(rows, reports(rows, t60=4, t120=5)), estimate(other, reports(rows, t60=4, t120=19))
    np.testing.assert_array_equal(first[:1000], second[:1000])
    assert (first[1300:, 0] < second[1300:, 0]).all()


def test_it_stays_at_zero_without_motion():
    fms, low, high = estimate(motion(1200, accel=0)).T
    assert fms.max() == low.max() == 0
    assert high.max() < 3


def test_it_falls_during_rest_even_after_a_high_report():
    rows = np.concatenate([motion(120, accel=5), motion(300, start=120, accel=0)])
    resting = estimate(rows, reports(rows, t110=16))[1200:, 0]
    assert (np.diff(resting) < 0).all()
    assert resting[-1] < 1 < 12 < resting[0]


@pytest.mark.parametrize("accel", [0.5, 4, 15])
def test_half_the_motion_gives_at_least_a_quarter_less(accel):
    assert estimate(motion(600, accel=accel / 2))[-1, 0] <= 0.75 * estimate(motion(600, accel=accel))[-1, 0]


def test_the_rate_of_the_motion_does_not_matter():
    slow, fast = (estimate(motion(120.5, accel=4, rate_hz=rate_hz)) for rate_hz in (2, 90))
    np.testing.assert_allclose(slow[:, 0], fast[::45, 0], rtol=0.04, atol=0.1)


def test_turning_counts_too():
    assert estimate(motion(120, accel=90)[:, [0, 1, 2, 4, 4, 3, 4]])[-1, 0] > 2


def test_a_report_corrects_the_level_and_the_susceptibility():
    rows, estimator = motion(400, accel=3), Estimator()
    told = estimator.move(rows, reports(rows, t60=14, t120=15))
    assert told[1200, 0] == pytest.approx(15, abs=0.3)
    assert estimator.susceptibility[0] > 1.2
    assert told[-1, 0] > 1.2 * estimate(rows)[-1, 0]


@pytest.mark.parametrize("rated", [0, 0.01, 1])
def test_a_long_ride_gives_the_same_at_once_as_in_live_batches(rated):
    random, count = np.random.default_rng(0), 9000
    steps = random.choice([0, 0.011, 0.5, 30, 1e6], count, p=[0.05, 0.8, 0.14, 0.009, 0.001])
    rows = np.column_stack([steps.cumsum(), random.normal(0, 3, (count, 6))])
    given = np.where(random.random(count) < rated, random.uniform(0, 20, count), np.nan)
    whole, live = Estimator(), Estimator()
    batches = [live.move(rows[start : start + 50], given[start : start + 50]) for start in range(0, count, 50)]
    np.testing.assert_allclose(whole.move(rows, given), np.concatenate(batches), atol=1e-6)
    assert whole.state() == pytest.approx(live.state(), abs=1e-6)


def test_a_restored_estimator_goes_on_as_the_first_would():
    rows, first, second = motion(120, accel=3), Estimator(), Estimator()
    first.move(rows[:700], reports(rows, t60=14)[:700])
    second.restore(json.loads(json.dumps(first.state())))
    np.testing.assert_array_equal(second.move(rows[700:]), first.move(rows[700:]))


def test_on_real_people_left_out_it_beats_holding_the_last_report():
    people = rated_rides(shared("rides").parent)
    constants, ours, held = fit_constants([ride for person in people[::4] for ride in person]), [], []
    for ride in (ride for person in people[1::2] for ride in person):
        asked = report_rows(ride[:, 0]) > 0
        ours += list(Estimator(constants).move(ride, np.where(asked, ride[:, 7], np.nan))[:, 0] - ride[:, 7])
        held += list(ride[asked, 7][asked.cumsum() - 1] - ride[:, 7])
    assert np.nanmean(np.square(ours)) < 0.8 * np.nanmean(np.square(held))


def test_the_command_prints_a_row_for_each_row(tmp_path):
    path = tmp_path / "ride.csv"
    path.write_text(
        "time_s,fms,accel_x,accel_y,accel_z,turn_x,turn_y,turn_z\n0.5,,1,0,0,,,\n1,8,1,0,0,0,5,0\n1.5,,1,0,0,0,5,0\n"
    )
    header, *rows = sealegs("estimate", path).splitlines()
    assert header == "time_s,fms,low,high"
    assert [round(float(row.split(",")[1])) for row in rows] == [0, 8, 8]
    path.write_text(path.read_text().replace(",8,", ",80,"))
    assert "0 to 20" in sealegs("estimate", path, expect=2)
    assert len(sealegs("estimate", save(path, motion(1), "motion")).splitlines()) == 11
