"""Reads standard input or a named pipe, by way of a temporary file."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tundish.contracts.format import Copier, Format, Layout, Part, Request, Source, format_of
from tundish.errors import TundishError
from tundish.plugins.formats.paths import STANDARD_STREAM, Spooled, spooling

_SIGNATURES = {b"PAR1": ".parquet", b"PK\3\4": ".xlsx", b"\xd0\xcf\x11\xe0": ".xls", b"{": ".jsonl"}


class Piped(Format):
    """Read standard input, given as `-`, or a named pipe. The first bytes tell its format."""

    name = "pipe"

    def accepts(self, data: Any) -> bool:
        return isinstance(data, str | Path) and (
            str(data) == STANDARD_STREAM or Path(data).is_fifo()
        )

    def open(self, data: Any, layout: Layout) -> Source:
        standard = str(data) == STANDARD_STREAM
        if standard and sys.stdin.isatty():
            raise TundishError("Nothing is piped to standard input. Give a file instead of -.")
        origin = "standard input" if standard else str(data)
        with ExitStack() as cleanup:
            # Jobs pass over a table more than once, and a pipe can be read only once.
            spool = Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tundish-")), "in"
            )
            stream = sys.stdin.buffer if standard else cleanup.enter_context(Path(data).open("rb"))
            with spooling(origin), spool.open("wb") as file:
                shutil.copyfileobj(stream, file, 1 << 20)
            path = Spooled(spool.rename(f"{spool}{_suffix(spool)}"))
            path.origin = origin
            inner = format_of(path).open(path, layout)
            cleanup.callback(inner.close)
            return _PipedSource(
                name=inner.name,
                headers=inner.headers,
                suffix=inner.suffix,
                layout=inner.layout,
                paths=_redirected() if standard else [],
                notes=inner.notes,
                types=inner.types,
                inner=inner,
                cleanup=cleanup.pop_all(),
            )


def _suffix(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(64)
    zipped = ""
    with suppress(gzip.BadGzipFile, EOFError), gzip.open(path) as unzipped:
        start, zipped = unzipped.read(64), ".gz" * bool(start)
    start = start.removeprefix("\ufeff".encode()).lstrip()
    return next((s for mark, s in _SIGNATURES.items() if start.startswith(mark)), ".csv") + zipped


def _redirected() -> list[Path]:
    """The file behind `< table.csv`, which no output may replace."""
    stream = Path("/dev/stdin")
    return [stream.resolve()] if stream.is_file() else []


@dataclass(kw_only=True)
class _PipedSource(Source):
    inner: Source
    cleanup: ExitStack

    def parts(self, request: Request) -> Iterator[Part]:
        return self.inner.parts(request)

    def expected_parts(self, request: Request) -> int | None:
        return self.inner.expected_parts(request)

    def copier(self, path: Path) -> Copier:
        return self.inner.copier(path)

    def close(self) -> None:
        self.cleanup.close()
