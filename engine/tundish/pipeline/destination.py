"""Chooses where a check writes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tundish.contracts.destination import Destination
from tundish.contracts.format import Format
from tundish.errors import TundishError
from tundish.pipeline.checking.folder import Folder, StandardOutput
from tundish.registry import installed


def destination_of(
    out: Any, inputs: Sequence[Path], reports: Sequence[str], *, tidy: bool
) -> Destination:
    """`out` is None, a folder, `-` for standard output, or whatever a format plugin accepts."""
    formats: list[Format] = [plugin() for plugin in installed().of(Format)]
    taker = next((one for one in formats if one.accepts_destination(out)), None)
    if taker is None and out is not None and os.fspath(out) != "-":
        return Folder(Path(out), inputs, reports)
    if reports or tidy:
        raise TundishError("--tidy and --report write files, so they need --out to name a folder.")
    if taker is not None:
        return taker.destination(out)
    return Destination() if out is None else StandardOutput()
