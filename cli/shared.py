"""Options and output that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print JSON alone.")]


@contextmanager
def progress_bar(label: str, *, show: bool = True) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows a share from 0 to 1, on standard error."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), disable=not show, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)
