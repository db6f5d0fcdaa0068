"""The options that say what a sway file's header leaves open."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, Literal

from typer import Option

# Named as the fields of `Layout`.
OPTIONS = {
    "units": Annotated[Literal["mm", "cm", "m"] | None, Option(help="Of position, or of the length in the moments.")],
    "forward": Annotated[Literal["x", "y", "-x", "-y"] | None, Option(help="The file's axis that points forward.")],
    "rate_hz": Annotated[float | None, Option("--rate", min=1, max=100_000, help="In Hz, in place of a time column.")],
    "time_unit": Annotated[Literal["s", "ms", "us"] | None, Option(help="Of the time column.")],
    "columns": Annotated[str | None, Option(metavar="NAMES", help="In place of a header: fz,mx,my. _ skips one.")],
    "spacing": Annotated[str | None, Option(metavar="WIDTHxDEPTH", help="mm between the load cells.")],
}


def with_layout(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its `layout` parameter, which receives them as one `Layout`."""

    @wraps(command)
    def run(**given: Any) -> None:
        from sealegs.drivers.sway_file import Layout

        layout = Layout(**{name: given.pop(name) for name in OPTIONS})
        command(layout=layout, **given)

    own = [each for name, each in signature(command).parameters.items() if name != "layout"]
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in OPTIONS.items()]
    run.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in own + added}
    return run
