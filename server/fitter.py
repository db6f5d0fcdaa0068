"""Runs fits in worker processes, which start when a calibration does and exit when idle."""

import asyncio
import logging
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter
from typing import get_args

from sealegs.detector.baseline import Baseline
from sealegs.detector.types import Model, SwaySignal
from sealegs.detector.windows import Windows

from . import worker

WARM_S = 30.0
log = logging.getLogger(__name__)


@dataclass
class Job:
    """One fit. `done` is called on the event loop, with None if it failed, and not at all once cancelled."""

    windows: Windows
    signal: SwaySignal
    model: Model
    done: Callable[[Baseline | None], None]
    progress: float = 0.0
    cancelled: bool = False


class _Worker:
    """One model's process. All that touches it runs on one thread, in order."""

    def __init__(self, model: Model) -> None:
        self.thread = ThreadPoolExecutor(1, f"fit-{model}")
        self.wanted_until_s: float | None = None
        self.process: subprocess.Popen[bytes] | None = None
        self.closed = False
        self._command = [sys.executable, "-P", "-m", worker.__name__, model]

    def start(self) -> None:
        if not self.closed and (self.process is None or self.process.poll() is not None):
            self.stop()
            self.process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with suppress(OSError), process:
                process.kill()

    def fit(self, job: Job) -> Baseline | None:
        for _ in range(2):  # a worker that died gets one successor
            if job.cancelled or self.closed:
                break
            with suppress(OSError):
                self.start()
                if baseline := self._converse(job):
                    job.windows[:1].losses(baseline)  # loads it here, off the event loop
                    return baseline
            self.stop()
        return None

    def _converse(self, job: Job) -> Baseline | None:
        if not (self.process and self.process.stdin and self.process.stdout):
            return None
        worker.send(self.process.stdin, worker.encode_job(job.windows, job.signal))
        while (message := worker.receive(self.process.stdout)).startswith(worker.PROGRESS):
            job.progress = float(message[1:])
            if job.cancelled and job.model == "paper":  # the other fit ends sooner than a worker starts
                return None
        return Baseline.from_bytes(message[1:]) if message else None


class Fitter:
    """Each model has its own worker, so that the paper's slow fit holds up no other station."""

    def __init__(self) -> None:
        self._workers: dict[Model, _Worker] = {model: _Worker(model) for model in get_args(Model)}

    def warm(self, model: Model) -> None:
        """Have a worker ready, since a cold one takes seconds to start."""
        chosen = self._workers[model]
        if chosen.wanted_until_s is None:
            chosen.thread.submit(chosen.start)
        chosen.wanted_until_s = perf_counter() + WARM_S

    def submit(self, job: Job) -> None:
        """Queue a fit."""
        chosen = self._workers[job.model]

        def finish(future: asyncio.Future[Baseline | None]) -> None:
            chosen.wanted_until_s = perf_counter() + 2  # any station that still calibrates will renew it
            if future.cancelled() or job.cancelled:
                return
            if error := future.exception():
                log.error("The fit failed", exc_info=error)
            job.done(None if error else future.result())

        asyncio.wrap_future(chosen.thread.submit(chosen.fit, job)).add_done_callback(finish)

    def tick(self) -> None:
        """Let idle workers go."""
        for each in self._workers.values():
            if each.wanted_until_s is not None and perf_counter() > each.wanted_until_s:
                each.wanted_until_s = None
                each.thread.submit(each.stop)

    def close(self) -> None:
        """End every worker now."""
        for each in self._workers.values():
            each.closed = True
            if process := each.process:
                process.kill()
            each.thread.submit(each.stop)
            each.thread.shutdown()
