"""A table whose rows are still arriving.

Whatever has arrived is put under the header in a scratch file and read by the usual format, so a
line means the same here as in a file.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.format import (
    Block,
    Cells,
    Copier,
    Flaw,
    Layout,
    Part,
    Positions,
    Request,
    Source,
)
from tundish.errors import TundishError
from tundish.pipeline.monitoring.arrivals import LONGEST_LINE
from tundish.table.sources import open_source
from tundish.wording import count

NAME = "standard input"
_MOST_TITLES = 5


class Stream(Source):
    """Until `follow` is called it has no rows, so that settling its columns waits for none."""

    def __init__(
        self, arriving: Iterator[list[str]], layout: Layout, scratch: Path, columns: Collection[str]
    ) -> None:
        """Wait for the header. Above a table of several `columns`, a lone cell is a title."""
        self._scratch, self._layout = scratch, layout
        self._following, self._titles = False, 0
        self._head: list[str] = []
        for lines in arriving:
            for at, line in enumerate(lines):
                if self._begins_with(line, columns):
                    self._arriving = chain([lines[at + bool(self._head) :]], arriving)
                    return
        raise TundishError(f"{NAME} ended before a header arrived.")

    def follow(self) -> None:
        self._following = True

    def parts(self, request: Request) -> Iterator[Part]:
        for lines in self._arriving if self._following else ():
            # A stray quote must spoil its own line only, whatever came in the same read.
            for alone, run in groupby(lines, key=_is_suspect):
                for batch in ([line] for line in run) if alone else [list(run)]:
                    yield from self._parts(batch, request)

    def copier(self, path: Path) -> Copier:
        raise TundishError(f"The rows of {NAME} cannot be copied while it is being monitored.")

    def _begins_with(self, line: str, columns: Collection[str]) -> bool:
        if self._layout.header and len(self._head) + 1 < max(self._layout.header):
            self._head.append(line)
            return False
        self._keyed = line.lstrip().startswith("{")
        headers, layout = self._try_as_header(line, self._layout)
        narrow = sum(map(bool, headers)) < min(len(columns), 2)
        if narrow and not self._layout.delimiter:
            # One line cannot show whether its spaces part cells or words, but the model can.
            spaced = self._try_as_header(line, replace(self._layout, delimiter="space"))
            if set(spaced[0]).issuperset(columns):
                (headers, layout), narrow = spaced, False
        if not line.strip() or (narrow and self._titles < _MOST_TITLES):
            self._titles += 1
            return False
        super().__init__(name=NAME, headers=headers, layout=layout)
        # A header in plain ASCII says nothing about the encoding of the lines to come.
        self._layout = replace(layout, encoding=self._layout.encoding) if line.isascii() else layout
        self._head += [line] if layout.header else []
        return True

    def _try_as_header(self, line: str, layout: Layout) -> tuple[Sequence[str], Layout]:
        with closing(self._open([line], layout)) as source:
            return source.headers, source.layout

    def _open(self, lines: list[str], layout: Layout) -> Source:
        path = self._scratch / ("lines.jsonl" if self._keyed else "lines.csv")
        path.write_bytes("\n".join([*self._head, *lines, ""]).encode(errors="surrogateescape"))
        try:
            return open_source(path, layout)
        except TundishError as error:
            raise TundishError(str(error).replace(str(path), NAME)) from None

    def _parts(self, lines: list[str], request: Request) -> Iterator[Part]:
        flaws: Sequence[Flaw]
        try:
            inner, places = self._read(lines, request)
            rows, flaws = (inner.rows, inner.flaws) if inner else (0, [])
        except TundishError as error:
            if half := len(lines) // 2:
                yield from self._parts(lines[:half], request)
                yield from self._parts(lines[half:], request)
                return
            cause = re.sub(
                r"^(.*lines\.\w+|standard input)(, line \d+)?:? |(, so |\. ).*", "", str(error)
            )
            inner, places, rows = None, {}, 1
            flaws = [Flaw(0, "unreadable-line", f"line {{line}} cannot be read: {cause}")]
        blank = Cells(pa.nulls(rows, pa.string()))
        block = _Arrived(
            rows=rows,
            cells={
                at: inner.cells[places[at]] if inner and at in places else blank
                for at in request.columns
            },
            flaws=flaws,
            line_count=len(lines),
            inner=inner,
            places=places,
            above=self._titles + (0 if inner else len(self._head)),
            headers=self.headers,
        )
        yield lambda: block

    def _read(self, lines: list[str], request: Request) -> tuple[Block | None, dict[int, int]]:
        """The lines as a block unless all are empty, and where it has each of our columns."""
        if len(lines[0]) > LONGEST_LINE:
            raise TundishError(f"it is longer than {LONGEST_LINE:,} characters")
        if not "".join(lines).strip():
            return None, {}
        with closing(self._open(lines, self._layout)) as source:
            places = {at: at for at in range(len(self.headers))}
            if self._keyed:
                found = {name: at for at, name in enumerate(source.headers)}
                places = {at: found[name] for at, name in enumerate(self.headers) if name in found}
            elif not self._head and len(source.headers) != len(self.headers):
                raise TundishError(
                    f"it has {count(len(source.headers), 'cell')}, not {len(places)}"
                )
            wanted = {places[at]: held for at, held in request.columns.items() if at in places}
            [part] = source.parts(Request(wanted, request.decimal))
            return part(), places


@dataclass(kw_only=True)
class _Arrived(Block):
    """A block of the scratch file, in the stream's own columns and lines."""

    inner: Block | None
    places: Mapping[int, int]
    above: int
    headers: Sequence[str]

    def lines(self, positions: Positions) -> Positions:
        return self.above + (self.inner.lines(positions) if self.inner else positions + 1)

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        known = [at for at in columns if at in self.places]
        found = (
            self.inner.written(positions, [self.places[at] for at in known]) if self.inner else []
        )
        cells = dict(zip(known, found, strict=True))
        return [cells.get(at, pa.nulls(len(positions), pa.string())) for at in columns]

    def frame(self) -> pd.DataFrame:
        cells = self.written(np.arange(self.rows), range(len(self.headers)))
        return pa.Table.from_arrays(cells, names=list(self.headers)).to_pandas()


def _is_suspect(line: str) -> bool:
    return line.count('"') % 2 == 1 or len(line) > LONGEST_LINE
