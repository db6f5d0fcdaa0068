"""The web application."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from sealegs.detector.types import InputError

from . import live, routes
from .guard import Guard
from .service import Service
from .settings import explain


def create_app(service: Service, token: str) -> FastAPI:
    """The routes, websocket and offline API docs of a service, behind its guard."""
    app: FastAPI = FastAPIOffline(
        title="Sealegs",
        version=version("sealegs"),
        summary="Detects VR sickness from postural sway, and eases the ride.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # it would send the schema to another host
        lifespan=lambda _: service.running(),
    )
    app.state.service = service
    # The guard does the checking; this only tells readers of the schema about the token.
    app.include_router(routes.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.include_router(live.router)
    app.add_middleware(Guard, config=service.config, token=token)

    @app.get("/healthz", tags=["Service"])
    async def health() -> dict[str, str]:
        """Answers while the service runs. It needs no token."""
        return {"status": "ok"}

    @app.exception_handler(InputError)
    @app.exception_handler(RequestValidationError)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        detail = explain(list(error.errors())) if isinstance(error, RequestValidationError) else str(error)
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)

    @app.exception_handler(OSError)
    async def cannot_save(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"Nothing was changed, because it could not be saved: {error.strerror}"}, 507)

    return app
