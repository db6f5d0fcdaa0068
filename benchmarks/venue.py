"""Many recording stations in one process, each fed ten messages a second by its own client.

python benchmarks/venue.py [STATIONS...]
"""

import asyncio
import json
import re
import sys
import time

import psutil
from harness import HEADERS, live_url, service, spread
from websockets.asyncio.client import connect

from sealegs.drivers.simulator import SimulatedWearer

CALIBRATION, MEASURED = 520, 300  # messages
ROWS = SimulatedWearer().sway(4 * (CALIBRATION + MEASURED)).round(3).reshape(-1, 4, 4)
TEXTS = [json.dumps({"type": "samples", "signal": "board", "rows": rows.tolist()}) for rows in ROWS]
NEWEST = re.compile(r'"t_s":([\d.]+)')


async def join(http, name, turn):
    socket = await connect(
        live_url(http, name), additional_headers=HEADERS, proxy=None, max_queue=None, compression=None
    )
    async with turn:
        await socket.send(json.dumps({"type": "headset", "on": True}))
        await socket.send(
            json.dumps({"type": "samples", "signal": "board", "rows": ROWS[:CALIBRATION].reshape(-1, 4).tolist()})
        )
        while '"monitoring"' not in await socket.recv():
            pass
    return socket


async def play(socket, start, delays):
    sent = {}

    async def listen():
        async for text in socket:
            if (newest := NEWEST.search(text)) and (at := sent.pop(float(newest[1]), None)):
                delays.append(time.perf_counter() - at)

    listener = asyncio.create_task(listen())
    for count in range(MEASURED):
        await asyncio.sleep(start + count / 10 - time.perf_counter())
        sent[ROWS[CALIBRATION + count, -1, 0]] = time.perf_counter()
        await socket.send(TEXTS[CALIBRATION + count])
    while sent and time.perf_counter() < start + 120:
        await asyncio.sleep(0.1)
    listener.cancel()


async def run(count):
    with service() as (http, process):
        names, turn, delays = [f"s{number}" for number in range(count)], asyncio.Semaphore(4), []
        for name in names:
            http.put(f"/v1/stations/{name}")
        sockets = await asyncio.gather(*(join(http, name, turn) for name in names))
        server, start = psutil.Process(process.pid), time.perf_counter() + 3
        playing = asyncio.gather(
            *(play(socket, start + place / count / 10, delays) for place, socket in enumerate(sockets))
        )
        await asyncio.sleep(3)
        server.cpu_percent()
        await playing
        cost = f"{server.cpu_percent():.0f}% of a core, {server.memory_info().rss / 1e6:.0f} MB"
        await asyncio.gather(*(socket.close() for socket in sockets))
        await asyncio.sleep(1.5)
        kept = sum(
            http.get(f"/v1/sessions/{each['id']}/sway.csv").text.count("\n") - 1
            for each in http.get("/v1/sessions").json()
        )
        print(f"{count} stations: {spread(delays)}; {cost}; {count * 4 * len(ROWS) - kept} samples lost", flush=True)


if __name__ == "__main__":
    for stations in sys.argv[1:] or [200]:
        asyncio.run(run(int(stations)))
