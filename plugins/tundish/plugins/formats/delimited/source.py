"""An open delimited file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tundish.contracts.format import Copier, Part, Request, Source
from tundish.errors import TundishError
from tundish.plugins.formats.copying import LineCopier
from tundish.plugins.formats.delimited import records
from tundish.plugins.formats.delimited.blocks import load
from tundish.plugins.formats.delimited.dialect import Opening
from tundish.plugins.formats.streams import CHUNK_BYTES, TextFile


@dataclass(kw_only=True)
class DelimitedSource(Source):
    file: TextFile
    opening: Opening

    def parts(self, request: Request) -> Iterator[Part]:
        lines_before = self.opening.line_count
        for text in self._pieces(request.block_rows) if self.headers else ():
            yield partial(load, text, self.opening.dialect, request, lines_before)
            lines_before = 0

    def expected_parts(self, request: Request) -> int | None:
        known = not request.block_rows and not self.suffix.endswith(".gz")
        return self.file.size // CHUNK_BYTES + 1 if known else None

    def copier(self, path: Path) -> Copier:
        return LineCopier(path, self.opening.copied, self.file.encoding)

    def _pieces(self, rows: int | None) -> Iterator[bytes]:
        delimiter = self.opening.dialect.delimiter
        try:
            for text in records.whole_records(self._body(), delimiter):
                yield from records.in_groups(text, delimiter, rows) if rows else [text]
        except records.UnendingError as error:
            raise unending(self.file, error, self.opening.size) from None

    def _body(self) -> Iterator[bytes]:
        skip = self.opening.size
        for chunk in self.file.chunks():
            yield chunk[skip:]
            skip = max(skip - len(chunk), 0)


def unending(file: TextFile, error: records.UnendingError, skipped: int) -> TundishError:
    place = f"{file.name}, line {file.line_at(skipped + error.offset)}"
    if error.quoted:
        return TundishError(
            f"{place}: a quote opens here and is never closed, so the rows after it cannot be"
            " told apart. Close it or remove it."
        )
    return TundishError(f"{place} is longer than the limit of {records.LONGEST_RECORD >> 20} MB.")
