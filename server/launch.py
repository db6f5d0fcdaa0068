"""Claiming the port and the data folder, and running the service on them."""

import errno
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import filelock
import uvicorn

from sealegs.detector.types import InputError
from sealegs.drivers.source import Source

from .config import Config
from .protocol import LARGEST_MESSAGE
from .service import Service
from .storage.database import LOCK
from .storage.recorder import Recorder
from .web.app import create_app


@dataclass(frozen=True)
class Launch:
    """A service whose port already queues connections."""

    url: str
    server: uvicorn.Server
    listener: socket.socket
    recorder: Recorder


@contextmanager
def launch(
    config: Config, sources: Mapping[str, Sequence[Source]], token: str, *, pace: float = 1.0
) -> Iterator[Launch]:
    """Prepare a service.

    Raises:
        InputError: The port or the data folder is in use.
    """
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(config.host, config.port))
        try:
            stack.enter_context(filelock.FileLock(config.data_dir / LOCK, timeout=0))
        except filelock.Timeout:
            raise InputError(f"another Sealegs is using {config.data_dir}: stop it, or give --data-dir") from None
        service = Service(config, sources, pace=pace)
        app = create_app(service, token)
        settings = uvicorn.Config(
            app,
            loop=event_loop(sys.platform),
            ws="websockets-sansio",
            ws_max_size=LARGEST_MESSAGE,
            ws_per_message_deflate=False,
            ssl_certfile=config.certificate,
            ssl_keyfile=config.key,
            proxy_headers=False,
            access_log=False,
            log_config=None,
            log_level="warning",
            timeout_graceful_shutdown=1,
        )
        try:
            settings.load()
        except OSError as error:
            raise InputError(f"the certificate and its key cannot be used: {error}") from None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
        host = f"[{host}]" if ":" in host else host
        url = f"{'https' if config.certificate else 'http'}://{host}:{listener.getsockname()[1]}"
        yield Launch(url, uvicorn.Server(settings), listener, service.recorder)


def event_loop(platform: str) -> str:
    """For uvicorn. Windows's default loop closes the listening socket after one failed accept (cpython#93821)."""
    return "asyncio:SelectorEventLoop" if platform == "win32" else "auto"


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use: stop the other program, or give --port") from None
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # Connections inherit this. Without it, Nagle's algorithm holds a status back for up to 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
