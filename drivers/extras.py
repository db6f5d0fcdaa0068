"""Optional dependencies."""

from importlib import import_module
from typing import Any

from sealegs.detector.types import InputError


def extra(module: str, name: str) -> Any:
    """Import a module that comes with the named extra.

    Raises:
        InputError: It is not installed.
    """
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f'this needs the {name} extra: in the Sealegs folder, run pip install ".[{name}]"') from None
