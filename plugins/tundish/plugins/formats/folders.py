"""Reads several files as one table, matching their columns by header."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import (
    Block,
    Cells,
    Copier,
    Format,
    Layout,
    Mask,
    Part,
    Positions,
    Request,
    Source,
    format_of,
)
from tundish.errors import TundishError
from tundish.plugins.formats.delimited.writing import CsvCopier
from tundish.progress import track
from tundish.registry import installed
from tundish.wording import count, listing

_OFTEN_NOT_TABLES = (".txt", ".json")


class Folder(Format):
    """Read a folder, a pattern such as `lots/*.csv` or a list of files as one table."""

    name = "folder"

    def accepts(self, data: Any) -> bool:
        if isinstance(data, list | tuple):
            return bool(data) and all(isinstance(item, str | os.PathLike) for item in data)
        if not isinstance(data, str | Path) or not str(data):
            return False
        return Path(data).is_dir() or (glob.has_magic(str(data)) and not Path(data).exists())

    def open(self, data: Any, layout: Layout) -> Source:
        paths, notes = _members(data)
        sources = [
            format_of(path).open(path, layout) for path in track(paths, "Opening", len(paths))
        ]
        sources = [source for source in sources if source.headers] or sources[:1]
        headers, places = _matched(sources)
        first = sources[0]
        alike = all(_shape(source) == _shape(first) for source in sources)
        for at, header in enumerate(headers):
            lacking = [s.name for s, place in zip(sources, places, strict=True) if at not in place]
            if lacking:
                notes.append(f'"{header}" is not in {listing(lacking, most=3)}, so is blank there.')
        if not alike:
            notes.append("The files differ in layout, so their rows are copied to plain CSV.")
        return _FolderSource(
            name=count(len(paths), "file") if isinstance(data, list | tuple) else str(data),
            headers=headers,
            suffix=first.suffix if alike else ".csv",
            layout=_common_layout(sources),
            paths=paths,
            notes=[*notes, *[note for source in sources for note in source.notes][:5]],
            types=first.types if alike and all(s.types == first.types for s in sources) else (),
            sources=sources,
            places=places,
            alike=alike,
        )


def _members(data: Any) -> tuple[list[Path], list[str]]:
    """The files in natural order, so that lot9 comes before lot10, and a note of those left out."""
    if isinstance(data, list | tuple):
        return list(map(Path, data)), []
    if is_folder := Path(data).is_dir():
        found = list(Path(data).iterdir())
    else:
        found = list(map(Path, glob.glob(str(data), recursive=True)))  # noqa: PTH207
    found = [path for path in found if not path.name.startswith((".", "~$", "_SUCCESS"))]
    found.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
    tables = [path for path in found if path.is_file()]
    if is_folder:
        formats: list[type[Format]] = installed().of(Format)
        known = tuple(suffix for plugin in formats for suffix in plugin.suffixes)
        tables = [path for path in tables if path.name.lower().endswith(known)]
        tables = [path for path in tables if path.suffix.lower() not in _OFTEN_NOT_TABLES] or tables
    if not tables:
        raise TundishError(
            f"{data}: " + ("this folder holds no table." if is_folder else "no file matches.")
        )
    skipped = sorted(path.name for path in set(found) - set(tables)) if is_folder else []
    return tables, [f"Left out of {data}: {listing(skipped, most=5)}."] if skipped else []


def _matched(sources: Sequence[Source]) -> tuple[list[str], list[dict[int, int]]]:
    """All the headers, and for each file the position there of each column that it has."""
    columns: dict[tuple[str, int], int] = {}
    headers: list[str] = []
    places = []
    for source in sources:
        place, seen = {}, Counter[str]()
        folded = Counter(header.casefold() for header in set(source.headers))
        for at, header in enumerate(source.headers):
            # Case is ignored unless it tells two columns apart, as with t and T.
            key = " ".join((header if folded[header.casefold()] > 1 else header.casefold()).split())
            seen[key] += 1
            column = columns.setdefault((key, seen[key]), len(headers))
            headers += [header] * (column == len(headers))
            place[column] = at
        places.append(place)
    return headers, places


def _shape(source: Source) -> tuple[object, ...]:
    """Files that agree in this can share one copier."""
    layout, schema = source.layout, getattr(source, "schema", None)
    return source.suffix, list(source.headers), layout.encoding, layout.delimiter, schema


def _common_layout(sources: Sequence[Source]) -> Layout:
    layouts = [vars(source.layout) for source in sources]
    agreed = {k: v for k, v in layouts[0].items() if all(other[k] == v for other in layouts)}
    return Layout(**agreed)


@dataclass(kw_only=True)
class _FolderSource(Source):
    sources: Sequence[Source]
    places: Sequence[Mapping[int, int]]
    alike: bool

    def parts(self, request: Request) -> Iterator[Part]:
        for source, place in zip(self.sources, self.places, strict=True):
            own = {place[at]: kind for at, kind in request.columns.items() if at in place}
            for part in source.parts(replace(request, columns=own)):
                yield partial(_load, part, source.name, self.headers, place, request)

    def expected_parts(self, request: Request) -> int:
        return sum(source.expected_parts(request) or 1 for source in self.sources)

    def copier(self, path: Path) -> Copier:
        return (
            _OwnCopier(self.sources[0].copier(path))
            if self.alike
            else CsvCopier(path, self.headers)
        )

    def close(self) -> None:
        for source in self.sources:
            source.close()


@dataclass(kw_only=True)
class _FileBlock(Block):
    inner: Block
    headers: Sequence[str]
    place: Mapping[int, int]

    def lines(self, positions: Positions) -> Positions:
        return self.inner.lines(positions)

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        own = iter(
            self.inner.written(positions, [self.place[at] for at in columns if at in self.place])
        )
        blank = pa.nulls(len(positions), pa.string())
        return [next(own) if at in self.place else blank for at in columns]

    def frame(self) -> pd.DataFrame:
        frame = self.inner.frame().set_axis(list(self.place), axis="columns")
        return frame.reindex(columns=range(len(self.headers))).set_axis(
            self.headers, axis="columns"
        )


def _load(
    part: Part, name: str, headers: Sequence[str], place: Mapping[int, int], request: Request
) -> Block:
    block = part()
    blank = Cells(pa.nulls(block.rows, pa.string()))
    return _FileBlock(
        rows=block.rows,
        cells={at: block.cells[place[at]] if at in place else blank for at in request.columns},
        flaws=block.flaws,
        file=name,
        line_count=block.line_count,
        inner=block,
        headers=headers,
        place=place,
    )


@dataclass
class _OwnCopier(Copier):
    inner: Copier

    def write(self, block: Block, keep: Mask) -> None:
        assert isinstance(block, _FileBlock)
        self.inner.write(block.inner, keep)

    def close(self) -> None:
        self.inner.close()
