"""The libraries of the `ssq` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from sealegs.detector.types import InputError


@contextmanager
def needs_extra() -> Iterator[None]:
    """Turn a failed import into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'{error.name} is not installed: run pip install "sealegs[ssq]"') from None
