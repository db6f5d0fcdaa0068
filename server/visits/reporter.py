"""Makes a study's report in a process of its own, so that the live one never loads SciPy or Matplotlib."""

import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

from sealegs.detector.types import InputError
from sealegs.server.storage.database import opened

from .gathering import gather

REFUSED = 2  # the exit status when the output is a cause, in place of the file
_turn = asyncio.Lock()


async def make(folder: Path, study: str, file: str) -> bytes:
    """A study's `report.html`, `report.json` or `visits.csv`. One is made at a time.

    Raises:
        InputError: No visit counts, or the process failed.
    """
    command = [sys.executable, "-P", "-m", __name__, str(folder), study, file]
    environment = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)

    def start() -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, creationflags=priority)

    async with _turn:
        child = await asyncio.to_thread(start)
        try:
            output = (await asyncio.to_thread(child.communicate))[0]
        finally:
            child.kill()  # the service may be stopping
    if child.returncode:
        raise InputError(output.decode() if child.returncode == REFUSED else "the report failed: see the service's log")
    return output


def _write(folder: Path, study: str, file: str) -> bytes:
    import json

    from sealegs.assessment import report
    from sealegs.assessment.outcomes import Outcomes
    from sealegs.assessment.regression import Line
    from sealegs.assessment.visit_table import visit_table

    with opened(folder) as database:
        gathered = gather(database, study)
    outcomes = Outcomes(gathered, ["compact"], lambda _: None)
    if file == "visits.csv":
        return visit_table(outcomes.results, Line.load(folder))
    return (report.render(outcomes) if file == "report.html" else json.dumps(report.summary(outcomes))).encode()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the service ends this process
    if sys.platform != "win32":
        os.nice(10)
    try:
        sys.stdout.buffer.write(_write(Path(sys.argv[1]), *sys.argv[2:]))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
