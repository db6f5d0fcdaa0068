"""Set up a private environment in .venv, then run the tests or a Sealegs command in it.

python run.py demo
python run.py test
python run.py serve --source serial:COM3
"""

import hashlib
import platform
import re
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PINS = ROOT / "constraints.txt"


def succeeds(module: str, *arguments: str | Path, python: str | Path = PYTHON, quiet: bool = False) -> bool:
    return not subprocess.run([python, "-m", module, *arguments], cwd=ROOT, capture_output=quiet).returncode


def install_cpu_torch(python: str | Path = PYTHON) -> None:
    """On Linux, plain `torch` brings several GB of CUDA libraries. If neither way here works, that is what comes."""
    pin = re.findall(r"^torch==\S+", PINS.read_text(), re.MULTILINE)[0]
    if not succeeds("pip", "install", "--no-deps", f"{pin}+cpu", python=python, quiet=True):
        succeeds("pip", "install", "-q", "uv", python=python)
        succeeds("uv", "pip", "install", "--python", python, "--no-deps", "--torch-backend", "cpu", pin, python=python)


def set_up(target: str) -> None:
    digest = hashlib.sha256(target.encode() + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    done = VENV / f"installed-{digest[:16]}"
    if done.exists():
        return
    print("Setting up .venv. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    if not (VENV / "pyvenv.cfg").exists() or not succeeds("pip", "--version", quiet=True):
        venv.create(VENV, with_pip=True)
    if platform.system() == "Linux":
        install_cpu_torch()
    if not succeeds("pip", "install", "-q", "-c", PINS, "-e", target):
        sys.exit("Setting up failed; the cause is above.")
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sealegs needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    set_up(".[dev]" if testing else ".")
    command = [PYTHON, "-m", "pytest", *arguments[1:]] if testing else [PYTHON.with_name("sealegs"), *arguments]
    process = subprocess.Popen(command, cwd=ROOT if testing else None)
    while process.returncode is None:
        with suppress(KeyboardInterrupt):  # the command gets Ctrl-C too, and needs a moment to finish its recordings
            process.wait()
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
