"""Saves a model, and opens one without trusting it."""

import logging
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tundish.detection.archive import read_arrays, read_manifest, write_archive
from tundish.detection.model import Model
from tundish.detection.record import Record
from tundish.errors import TundishError
from tundish.registry import installed

FORMAT = "tundish model"
VERSION = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedModel:
    model: Model
    ruleset: dict[str, Any] | None
    conventions: dict[str, Any]


class _Origin(Record):
    kind: str
    name: str
    package: str
    version: str


class _Contents(Record):
    format: str
    version: int
    plugins: list[_Origin]
    ruleset: dict[str, Any] | None
    conventions: dict[str, Any]
    model: Model


def save_model(
    model: Model, path: Path, *, ruleset: dict[str, Any] | None, conventions: dict[str, Any]
) -> None:
    detectors, combiner = model.plugins
    origins = []
    for plugin in [*detectors.values(), combiner]:
        package, version = installed().origin(type(plugin))
        origins.append(
            _Origin(kind=plugin.kind, name=plugin.name, package=package, version=version)
        )
    contents = _Contents(
        format=FORMAT,
        version=VERSION,
        plugins=origins,
        ruleset=ruleset,
        conventions=conventions,
        model=model,
    )
    try:
        write_archive(contents.model_dump(), path)
    except ValueError as error:
        raise TundishError(f"The model cannot be saved: {error}.") from error


def load_model(path: str | Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = read_manifest(archive)
            _check_format(manifest)
            contents = _Contents.model_validate(read_arrays(manifest, archive))
        _check_plugins(contents.plugins)
        contents.model.rehearse()
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TundishError(f"{path}: cannot open the model: {error.strerror}.") from error
    except TundishError as error:
        raise TundishError(f"{path}: {error}") from error
    except Exception as error:
        # zipfile, zlib, json and numpy each fail in ways of their own on damaged bytes.
        log.debug("Could not read %s", path, exc_info=True)
        raise TundishError(
            f"{path}: this is a damaged model file, or not one at all ({_cause(error)})."
            " Make one with `tundish fit`."
        ) from error
    return SavedModel(contents.model, contents.ruleset, contents.conventions)


def _check_format(manifest: dict[str, Any]) -> None:
    if manifest["format"] != FORMAT or manifest["version"] < 1:
        raise ValueError("its manifest describes something else")
    if manifest["version"] > VERSION:
        raise TundishError(
            f"this model has format version {manifest['version']}, which is newer than this"
            f" Tundish reads (version {VERSION}). Upgrade Tundish, or fit the model again."
        )


def _check_plugins(origins: list[_Origin]) -> None:
    for origin in origins:
        try:
            installed().find(origin.kind, origin.name)
        except TundishError as error:
            package = f"{origin.package} {origin.version}".strip()
            raise TundishError(f"this model needs a plugin from {package}. {error}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"its {'.'.join(map(str, error.errors()[0]['loc']))} is not right"
    return "a part is missing" if isinstance(error, KeyError) else str(error)[:200]
