"""A source from the text that names it."""

from pathlib import Path

from sealegs.detector.types import InputError

from .files import FileSource
from .serial_board import SerialBoard
from .simulator import Simulator
from .source import Source


def open_source(spec: str) -> Source:
    """The source for `spec`. A device need not be there yet.

    Raises:
        InputError: The spec is unknown, or its file cannot be read.
    """
    kind, _, detail = spec.partition(":")
    match kind.lower(), bool(detail):
        case "serial", True:
            return SerialBoard(detail)
        case "file", True:
            return FileSource(Path(detail))
        case "simulator", False:
            return Simulator()
        case "client", False:
            return Source()
    raise InputError(f"unknown source {spec!r}: use serial:PORT, file:PATH, simulator or client")
