"""The process that fits baselines, so that PyTorch never loads in the live one.

It reads a job from standard input, answers with progress and then the baseline, and exits with its parent.
"""

import signal
import sys
from typing import IO, cast

import numpy as np
import safetensors.numpy

from sealegs.detector.types import SPAN, Model, SwaySignal
from sealegs.detector.windows import Windows

PROGRESS, RESULT = b"p", b"r"


def send(pipe: IO[bytes], message: bytes) -> None:
    """Write one message, behind its length."""
    pipe.write(len(message).to_bytes(4) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Read one message; empty once the other side has gone."""
    length = int.from_bytes(pipe.read(4))
    message = pipe.read(length)
    return message if len(message) == length else b""


def encode_job(windows: Windows, sway: SwaySignal) -> bytes:
    """What `main` needs to fit these windows."""
    arrays = {sway: windows.sway_mm, "body": windows.body, "fidget": windows.fidget}
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def _windows(sway_mm: np.ndarray, body: np.ndarray, fidget: np.ndarray) -> Windows:
    unused = np.zeros(len(body))
    return Windows(unused, sway_mm, unused.astype(object), body, fidget, unused)


def main(model: Model) -> None:
    """Serve jobs until standard input closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole console; the parent ends us
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    from sealegs.detector.fitting import fit

    fit(_windows(np.random.default_rng(0).normal(size=(50, SPAN, 2)), np.zeros(50), np.zeros(50)), "board")  # warm up
    while message := receive(sys.stdin.buffer):
        job = safetensors.numpy.load(message)
        sway: SwaySignal = "board" if "board" in job else "head"
        windows = _windows(job[sway], job["body"], job["fidget"])
        baseline = fit(windows, sway, model, progress=lambda done: send(answers, PROGRESS + str(done).encode()))
        send(answers, RESULT + baseline.to_bytes())


if __name__ == "__main__":
    main(cast(Model, sys.argv[1]))
