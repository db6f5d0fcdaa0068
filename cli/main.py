"""The entry point, which turns refused input into one line and exit status 2."""

import sys
from typing import Annotated

import typer

from . import demo, refit, replay, serve

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (demo.demo, serve.serve, serve.token, replay.replay, refit.refit):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sealegs {version('sealegs')}")
        raise typer.Exit


@app.callback()
def sealegs(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Detect VR sickness from postural sway as it happens, and ease the ride."""


def main() -> None:
    """Run the command line."""
    try:
        app()
    except (ValueError, OSError) as error:
        from sealegs.detector.types import InputError

        if not isinstance(error, InputError | OSError):
            raise
        print(f"sealegs: {error}", file=sys.stderr)
        sys.exit(2)
