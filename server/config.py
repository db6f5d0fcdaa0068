"""What is fixed when the service starts: its address, folders and stations."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sealegs.detector.types import InputError, Physiology
from sealegs.drivers.table import read_text

from .settings import Settings, StationId, explain
from .tokens import user_folder


class StationConfig(Settings):
    """A station's source, and the settings it starts with."""

    source: str = "client"
    board: str | None = None
    physiology: dict[Physiology, str] = Field(default_factory=dict)
    lsl_outlet: bool = False

    @property
    def settings(self) -> Settings:
        """The settings alone."""
        return Settings(**self.model_dump(include=set(Settings.model_fields)))


class Config(BaseModel):
    """The contents of a `--config` file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    data_dir: Path = Field(default_factory=user_folder)
    keep_days: float | None = Field(None, gt=0, le=36500)
    certificate: Path | None = None
    key: Path | None = None
    allowed_hosts: list[str] = []
    allowed_origins: list[str] = []
    stations: dict[StationId, StationConfig] = {"default": StationConfig.model_validate({})}


def load_config(path: Path | None, **options: Any) -> Config:
    """Read a TOML file, if any. Options that are not None take precedence.

    Raises:
        InputError: It is invalid.
    """
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Config.model_validate({**(tomllib.loads(read_text(path)) if path else {}), **given})
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InputError(f"{path or 'option'}: {explain(error.errors())}") from None
