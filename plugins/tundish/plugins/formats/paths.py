"""Finds the file to read, and opens the file or stream to write."""

import errno
import gzip
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from tundish.errors import TundishError
from tundish.wording import did_you_mean

STANDARD_STREAM = "-"


class Spooled(str):
    """The path of a temporary copy, which messages call by its origin."""

    origin: str


def locate(data: str | Path) -> tuple[Path, str]:
    """The file, and its name for messages."""
    path = Path(data)
    if not path.exists():
        nearby = [other.name for other in islice(path.parent.glob("*"), 2000)]
        raise TundishError(f"{path}: there is no such file.{did_you_mean(path.name, nearby)}")
    return path, data.origin if isinstance(data, Spooled) else str(path)


@contextmanager
def spooling(name: str) -> Iterator[None]:
    """A full disk here is not the one that the user writes to, so say which it is."""
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise TundishError(
            f"There is no room in {tempfile.gettempdir()} for a copy of {name}."
            " Set TMPDIR to a larger folder."
        ) from None


def rewritten(name: str) -> TundishError:
    return TundishError(f"{name} was rewritten while it was being read. Run the job again.")


def ending(path: Path, suffixes: Sequence[str]) -> str:
    """Which of a format's suffixes a file has, or else the first."""
    return next((suffix for suffix in suffixes if path.name.lower().endswith(suffix)), suffixes[0])


def open_target(path: Path) -> BinaryIO:
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        return os.fdopen(sys.stdout.fileno(), "wb", closefd=False)
    if path.suffix.lower() == ".gz":
        # The lowest level is five times as fast as the default, for files a fifth larger.
        return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=1, mtime=0))
    return path.open("wb")
