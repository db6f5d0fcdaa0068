import threading

import numpy as np
import pytest

from sealegs.detector import InputError
from sealegs.drivers.simulator import SimulatedWearer
from sealegs.drivers.source import Fault
from sealegs.drivers.spec import open_source
from support.signals import save, sway


def test_a_file_plays_every_row_once_and_says_when_it_ends(tmp_path):
    *batches, end = open_source(f"file:{save(tmp_path / 'a.csv', sway(0.3))}").updates(threading.Event())
    np.testing.assert_allclose(np.concatenate([batch.rows for batch in batches]), sway(0.3), atol=1e-5)
    assert len(batches) > 5
    assert end == Fault("The file has played to its end")


@pytest.mark.parametrize(
    ("spec", "cause"), [("COM3", "serial:PORT"), ("serial:", "unknown"), ("file:no.csv", "no.csv")]
)
def test_a_bad_spec_is_refused(spec, cause):
    with pytest.raises(InputError, match=cause):
        open_source(spec)


def test_the_simulated_wearer_sways_more_at_speed_and_recovers_when_slowed():
    wearer = SimulatedWearer()

    def speed_after(ride_speed):
        rows = np.concatenate([wearer.ride(ride_speed)[0] for _ in range(400)])
        return np.abs(np.diff(rows[-400:, 1:3], axis=0)).mean()

    assert speed_after(1.0) > 2 * speed_after(0.4)
