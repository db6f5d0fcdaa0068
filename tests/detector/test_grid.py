import numpy as np
import pytest

from sealegs.detector.grid import Grid


def wave(times, hz):
    return np.column_stack([times, np.sin(2 * np.pi * hz * times)])


@pytest.mark.parametrize("rate_hz", [20, 40, 72, 1000])
def test_any_rate_gives_ten_spans_a_second_of_the_same_signal(rate_hz):
    times, spans = Grid().push(wave(np.arange(10 * rate_hz + 1) / rate_hz, 0.5))
    assert len(times) == 81
    np.testing.assert_allclose(spans[10, :, 0], np.sin(np.pi * (1 + np.arange(80) / 40)), atol=0.01)


def test_mains_hum_on_a_fast_source_does_not_alias_into_sway():
    assert np.abs(Grid().push(wave(np.arange(5000) / 1000, 41))[1][1:]).max() < 0.05


def test_a_short_gap_is_bridged_and_a_long_one_starts_again():
    times = np.arange(400) / 40
    assert len(Grid().push(wave(np.delete(times, range(200, 205)), 1))[0]) == 80
    after = Grid().push(wave(np.delete(times, range(200, 240)), 1))[0]
    assert not ((after > 5) & (after < 8)).any()
    assert after[-1] > 9.8
