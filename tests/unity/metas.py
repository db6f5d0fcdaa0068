"""Unity skips a file or folder that has no .meta. Run this after adding one to the package."""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "unity_client"
IMPORTERS = {".cs": "MonoImporter", ".asmdef": "AssemblyDefinitionImporter"}


def assets():
    """Everything that needs a .meta."""
    return [path for path in sorted(PACKAGE.rglob("*")) if path.suffix != ".meta" and not path.name.endswith("~")]


def meta_of(asset):
    return asset.with_name(f"{asset.name}.meta")


def importer(asset):
    if asset.is_dir():
        return "folderAsset: yes\nDefaultImporter:"
    return f"{IMPORTERS.get(asset.suffix, 'TextScriptImporter')}:"


if __name__ == "__main__":
    for asset in assets():
        if not meta_of(asset).exists():  # scenes refer to a script by its guid, so that never changes
            text = f"fileFormatVersion: 2\nguid: {uuid.uuid4().hex}\n{importer(asset)}\n  externalObjects: {{}}\n"
            meta_of(asset).write_text(text, newline="\n")
