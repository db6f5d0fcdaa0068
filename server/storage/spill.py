"""Statements that the database would not take, kept elsewhere until the next start."""

import base64
import hashlib
import json
import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from sealegs.server.access.tokens import user_folder

from .statements import Statement


def save(folder: Path, statements: list[Statement]) -> Path | None:
    """Return where they went, or None if nowhere would have them."""
    text = json.dumps(statements, default=lambda data: {"bytes": base64.b64encode(data).decode()})
    for place in _places(folder):
        path = place / f"{_stem(folder)}-{time.time_ns()}.json"
        draft = path.with_suffix(".tmp")
        try:
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(draft, "x", opener=partial(os.open, mode=0o600)) as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            return draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()
    return None


def find(folder: Path) -> list[Path]:
    """Those that wait for a data folder, oldest first."""
    paths = {path for place in _places(folder) for path in place.glob(f"{_stem(folder)}-*.json")}
    return sorted(paths, key=lambda path: path.name)


def load(path: Path) -> list[Statement]:
    """What `save` was given."""
    statements = json.loads(path.read_bytes(), object_hook=lambda blob: base64.b64decode(blob["bytes"]))
    return [(sql, tuple(values)) for sql, values in statements]


def _places(folder: Path) -> list[Path]:
    return [folder, user_folder()]  # and no shared temporary folder, where others could read it or plant one


def _stem(folder: Path) -> str:
    return f"unwritten-{hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]}"
