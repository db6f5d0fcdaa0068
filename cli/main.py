"""The entry point, which turns refused input into one line and exit status 2."""

import sys
from typing import Annotated

import typer

from . import content, demo, estimate, pair, refit, replay, serve, sessions, ssq

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    serve.serve,
    serve.token,
    pair.pair,
    content.content,
    replay.replay,
    estimate.estimate,
    refit.refit,
):
    app.command()(command)
app.add_typer(sessions.app, name="sessions")
app.add_typer(ssq.app, name="ssq")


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
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        cause = error.format_message()
    except (ValueError, OSError) as error:
        from sealegs.detector.types import InputError

        if not isinstance(error, InputError | OSError):
            raise
        cause = str(error)
    print("sealegs:", *cause.split(), file=sys.stderr)
    sys.exit(2)
