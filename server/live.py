"""The live websocket."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from sealegs.detector.types import InputError, as_rows
from sealegs.drivers.source import Batch, Worn
from sealegs.drivers.toml_file import explain

from .outbox import Outbox
from .pairing import is_paired
from .protocol import INCOMING, Error, Headset, Samples
from .routes import StationAt
from .station import Station

MOST_CLIENTS = 32  # of one station

router = APIRouter()


@router.websocket("/v1/stations/{id}/live")
async def live(socket: WebSocket, station: StationAt) -> None:
    """Send a station's messages to one client, and act on that client's."""
    await socket.accept()
    if len(station.clients) >= MOST_CLIENTS:
        await socket.close(1013, f"a station takes at most {MOST_CLIENTS} clients")
        return
    outbox = Outbox()
    outbox.put(station.status().model_dump_json())
    station.clients.add(outbox)
    tasks = [asyncio.create_task(_send(socket, outbox))]
    if pairing := getattr(socket.state, "pairing", None):
        tasks.append(asyncio.create_task(_close_when_revoked(socket, station, pairing)))
    try:
        while (event := await socket.receive())["type"] == "websocket.receive":
            try:
                _act(station, event.get("text") or event.get("bytes") or "", outbox)
            except InputError as error:
                outbox.put(Error(message=str(error)).model_dump_json())
            await asyncio.sleep(0)  # a burst from one client must not starve the others
    finally:
        station.leave(outbox)
        for task in tasks:
            task.cancel()


def _act(station: Station, text: str | bytes, client: Outbox) -> None:
    try:
        message = INCOMING.validate_json(text)
    except ValidationError as error:
        raise InputError(explain(error.errors(include_input=False))) from None
    match message:
        case Samples():
            station.handle(Batch(message.signal, as_rows(message.signal, message.rows)), client)  # type: ignore[arg-type]
        case Headset():
            station.handle(Worn(message.on), client)
        case _:
            station.tell(message)


async def _close_when_revoked(socket: WebSocket, station: Station, pairing: str) -> None:
    while is_paired(station.id, pairing):
        await asyncio.sleep(1)
    await socket.close(1008, "this pairing was revoked")


async def _send(socket: WebSocket, outbox: Outbox) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the receiving side sees the same end, and cleans up
        while True:
            await socket.send_text(await outbox.get())
