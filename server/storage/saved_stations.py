"""The file that keeps stations and settings changed while the service ran."""

import json
from pathlib import Path
from typing import Any

from sealegs.detector.types import InputError

FORMAT = 1


class SavedStations:
    """The stations added, and the settings changed, while the service ran."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            saved: Any = (
                json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT, "added": [], "settings": {}}
            )
            newer, self.added, self.settings = (saved["format"] > FORMAT, list(saved["added"]), dict(saved["settings"]))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged: repair it, or delete it to start from the defaults") from None
        if newer:
            raise InputError(f"a newer Sealegs wrote {path}: upgrade to use this data folder")

    def save(self, *, added: list[str] | None = None, settings: dict[str, dict[str, Any]] | None = None) -> None:
        """Replace the file whole, so that a crash or a full disk leaves the old one."""
        added = self.added if added is None else added
        settings = self.settings if settings is None else settings
        draft = self._path.with_suffix(".tmp")
        draft.write_text(json.dumps({"format": FORMAT, "added": added, "settings": settings}, indent=2))
        draft.replace(self._path)
        self.added, self.settings = added, settings
