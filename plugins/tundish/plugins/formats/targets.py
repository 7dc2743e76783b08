"""Opens the file, or the standard output, that a table is written to."""

import gzip
import os
import sys
from pathlib import Path
from typing import BinaryIO, cast

STANDARD_STREAM = "-"


def open_target(path: Path) -> BinaryIO:
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        return os.fdopen(sys.stdout.fileno(), "wb", closefd=False)
    if path.suffix.lower() == ".gz":
        # The lowest level is five times as fast as the default, for files a fifth larger.
        return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=1, mtime=0))
    return path.open("wb")
