"""`sealegs serve` and `sealegs token`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from .shared import DataDir


def serve(
    source: Annotated[
        str | None, Option(metavar="SPEC", help="serial:PORT, file:PATH, simulator or client (the default).")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A TOML file that lists stations.")] = None,
    host: Annotated[str | None, Option(help="The address to listen on: 127.0.0.1 unless given.")] = None,
    port: Annotated[int | None, Option(help="8765 unless given.")] = None,
    data_dir: DataDir = None,
    model: Annotated[str | None, Option(metavar="NAME", help="compact (the default) or paper.")] = None,
) -> None:
    """Run the service."""
    import asyncio
    import logging

    from sealegs.detector.types import InputError
    from sealegs.drivers.spec import open_source
    from sealegs.server.config import load_config
    from sealegs.server.launch import launch
    from sealegs.server.tokens import find_token, sign_in_link

    station = {name: value for name, value in {"source": source, "model": model}.items() if value}
    if station and config:
        raise InputError(f"with --config, put the {next(iter(station))} in the file, under its station")
    loaded = load_config(
        config, host=host, port=port, data_dir=data_dir, stations={"default": station} if station else None
    )
    sources = {name: [open_source(each.source)] for name, each in loaded.stations.items()}
    secret = find_token()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    with launch(loaded, sources, secret) as service, suppress(KeyboardInterrupt):
        print(f"Sealegs is serving on {service.url}. Ctrl-C stops it.")
        print(f"Sign in, within 15 minutes: {sign_in_link(service.url, secret)}", flush=True)
        asyncio.run(service.serve())


def token(
    link: Annotated[bool, Option("--link", help="Print a link that signs a browser in instead.")] = False,
    url: Annotated[str, Option(help="The service that the link opens.")] = "http://127.0.0.1:8765",
) -> None:
    """Print the access token."""
    from sealegs.server.tokens import find_token, sign_in_link

    print(sign_in_link(url.rstrip("/"), find_token()) if link else find_token())
