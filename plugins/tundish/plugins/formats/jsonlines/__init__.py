"""Reads and writes JSON Lines: one object on each line, whose keys are the columns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import (
    Block,
    Cells,
    Copier,
    Flaw,
    Format,
    Layout,
    Part,
    Positions,
    Request,
    Source,
)
from tundish.plugins.formats.columns import as_requested, as_text, from_pandas, to_frame, whole
from tundish.plugins.formats.copying import LineBlock, LineCopier
from tundish.plugins.formats.delimited.records import line_ends, sliced
from tundish.plugins.formats.jsonlines.keys import Keys, decoded, find_keys, whole_lines
from tundish.plugins.formats.jsonlines.uniform import Template
from tundish.plugins.formats.paths import ending, open_target
from tundish.plugins.formats.streams import TextFile


class JsonLines(Format):
    """Read and write JSON Lines, plain or gzipped. Copies keep the source's own lines."""

    name = "jsonl"
    suffixes = (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz")

    def open(self, data: Any, layout: Layout) -> Source:
        file = TextFile.open(data, layout.encoding)
        keys, templates = find_keys(file)
        return _JsonSource(
            name=file.name,
            headers=list(keys),
            suffix=ending(file.path, self.suffixes),
            layout=Layout(encoding=file.encoding),
            paths=[file.path],
            types=list(keys.values()),
            file=file,
            keys=keys,
            templates=templates,
        )

    def write(self, table: pd.DataFrame, path: Path) -> None:
        names = list(map(str, table.columns))
        with open_target(path) as file:
            for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
                line = json.dumps(
                    dict(zip(names, row, strict=True)), ensure_ascii=False, default=str
                )
                file.write(f"{line}\n".encode(errors="backslashreplace"))


@dataclass(kw_only=True)
class _JsonSource(Source):
    file: TextFile
    keys: Keys
    templates: Mapping[int, Template]

    def parts(self, request: Request) -> Iterator[Part]:
        for at, text in enumerate(whole_lines(self.file)):
            lines = text.splitlines(keepends=True) if request.block_rows else [text]
            for start in range(0, len(lines), step := request.block_rows or 1):
                piece = b"".join(lines[start : start + step])
                yield partial(_load, piece, self.keys, self.templates.get(at), request)

    def copier(self, path: Path) -> Copier:
        mark = "" if self.file.encoding == "utf-8" or "utf" not in self.file.encoding else "\ufeff"
        return LineCopier(path, mark.encode(), self.file.encoding)


@dataclass(kw_only=True)
class _JsonBlock(LineBlock):
    columns: Mapping[str, Cells]

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        every = list(self.columns.values())
        return [as_text(every[at].values.take(positions)) for at in columns]

    def frame(self) -> pd.DataFrame:
        return to_frame([cells.values for cells in self.columns.values()], list(self.columns))


def _load(text: bytes, keys: Keys, template: Template | None, request: Request) -> Block:
    ends = line_ends(text)
    lines = sliced(text, ends)
    flaws: list[Flaw] = []
    if template:
        used, columns = np.arange(len(lines)), list(map(Cells, template.columns(text)))
    else:
        used = np.flatnonzero(pc.match_substring_regex(lines, r"\S").to_numpy(zero_copy_only=False))
        lines = lines.take(used)
        columns, flaws = _parsed(text, lines, keys)
    return _JsonBlock(
        rows=len(lines),
        cells={at: as_requested(columns[at], kind) for at, kind in request.columns.items()},
        flaws=flaws,
        line_count=len(ends),
        originals=lines,
        first_lines=used + 1,
        columns=dict(zip(keys, columns, strict=True)),
    )


def _parsed(text: bytes, lines: pa.Array, keys: Keys) -> tuple[list[Cells], list[Flaw]]:
    if (table := _table(text, keys)) is not None and len(table) == len(lines) and _braced(lines):
        return [Cells(whole(values)) for values in table.columns], []
    return _one_by_one(lines.to_pylist(), keys)


def _braced(lines: pa.Array) -> bool:
    """Arrow would take `null` for a row, and lets objects run across lines."""
    return bool(pc.starts_with(pc.ascii_ltrim_whitespace(lines), "{").true_count == len(lines))


def _table(text: bytes, keys: Keys) -> pa.Table | None:
    """The fast way, for lines that hold only the known keys with their usual types."""
    from pyarrow import json as arrow_json

    try:
        return arrow_json.read_json(
            pa.BufferReader(text),
            arrow_json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            arrow_json.ParseOptions(pa.schema(keys.items()), unexpected_field_behavior="error"),
        )
    except pa.ArrowInvalid:
        return None


def _one_by_one(lines: Sequence[str], keys: Keys) -> tuple[list[Cells], list[Flaw]]:
    records, flaws = [], []
    for at, line in enumerate(lines):
        try:
            records.append(decoded(line))
        except ValueError as error:
            records.append({})
            why = getattr(error, "msg", str(error)).replace("{", "(").replace("}", ")")
            flaws.append(Flaw(at, "bad-json", f"line {{line}} is not a JSON object: {why}"))
    cells = ([_flat(record.get(key)) for record in records] for key in keys)
    return [from_pandas(pd.Series(column, dtype=object)) for column in cells], flaws


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
