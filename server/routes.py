"""REST for stations. Handlers are async so that they run on the loop that owns the stations."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from fastapi.requests import HTTPConnection

from .protocol import Status, Wearer
from .service import Service
from .settings import Settings, StationId
from .station import Station


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def _station(id: StationId, service: TheService) -> Station:
    if id not in service.stations:
        raise HTTPException(404, f"There is no station {id!r}; PUT /v1/stations/{id} adds one")
    return service.stations[id]


StationAt = Annotated[Station, Depends(_station)]
Changes = Annotated[
    dict[str, Any],
    Body(
        openapi_examples={
            "threshold": {"summary": "A raw threshold", "value": {"threshold": 1.2}},
            "sensitivity": {"summary": "Fewer alerts", "value": {"sensitivity": "low"}},
            "several": {"summary": "Several at once", "value": {"calibration_s": 30, "speed_floor": 0.5}},
        }
    ),
]

router = APIRouter(prefix="/v1/stations", tags=["Stations"])


@router.get("")
async def list_stations(service: TheService) -> list[Status]:
    """The status of every station."""
    return [station.status() for station in service.stations.values()]


@router.get("/{id}")
async def get_station(station: StationAt) -> Status:
    """The station's status. `WS /v1/stations/{id}/live` pushes the same."""
    return station.status()


@router.put("/{id}")
async def add_station(id: StationId, service: TheService, response: Response) -> Status:
    """Add a station that its client feeds. One that exists is left as it is."""
    if id not in service.stations:
        service.add(id)
        response.status_code = 201
    return service.stations[id].status()


@router.delete("/{id}", status_code=204)
async def remove_station(station: StationAt, service: TheService) -> None:
    """Remove a station that was added by PUT."""
    service.remove(station)


@router.post("/{id}/calibration")
async def start_calibration(station: StationAt) -> Status:
    """Start or restart calibration. With a board, the headset need not be on yet."""
    station.calibrate()
    return station.status()


@router.delete("/{id}/calibration")
async def cancel_calibration(station: StationAt) -> Status:
    """Cancel a calibration that is under way."""
    station.cancel_calibration()
    return station.status()


@router.post("/{id}/wearer")
async def new_wearer(station: StationAt, wearer: Wearer) -> Status:
    """A new person: baseline, comfort and recording start afresh."""
    station.new_wearer(wearer)
    return station.status()


@router.get("/{id}/settings")
async def get_settings(station: StationAt) -> Settings:
    """The station's settings."""
    return station.settings


@router.patch("/{id}/settings")
async def change_settings(station: StationAt, changes: Changes, service: TheService) -> Settings:
    """Change some settings: all of them at once, or none. They survive a restart."""
    service.configure(station, changes)
    return station.settings
