"""`sealegs estimate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument


def estimate(
    file: Annotated[Path, Argument(help="Columns time_s, accel_x|y|z, turn_x|y|z and, if any, reports in fms.")],
) -> None:
    """Estimate sickness on the FMS scale from a ride's motion."""
    from sealegs.detector.estimate import Estimator
    from sealegs.drivers.files import read_ride

    ride = read_ride(file)
    rows = zip(ride[:, 0].tolist(), *Estimator().move(ride[:, :7], ride[:, 7]).T.tolist(), strict=True)
    print("time_s,fms,low,high")
    sys.stdout.writelines(f"{t_s},{fms:.2f},{low:.2f},{high:.2f}\n" for t_s, fms, low, high in rows)
