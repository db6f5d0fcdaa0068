"""REST for the data folder as a whole."""

import shutil
import tempfile
from datetime import date
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from sealegs.server.storage.backup import backup

from .routes import TheService

router = APIRouter(prefix="/v1", tags=["Recordings"])


@router.get("/backup.zip", response_class=FileResponse)
def get_backup(service: TheService) -> FileResponse:
    """A whole, consistent copy of the data folder. Unzip it, and `--data-dir` opens it."""
    scratch = tempfile.TemporaryDirectory()  # which removes itself, should anything below fail
    backup(service.config.data_dir, copy := Path(scratch.name, "copy"))
    archive = shutil.make_archive(str(copy), "zip", copy)
    return FileResponse(
        archive, filename=f"sealegs-backup-{date.today()}.zip", background=BackgroundTask(scratch.cleanup)
    )
