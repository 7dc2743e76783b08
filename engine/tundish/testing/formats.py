"""The contract of formats."""

import pickle
from contextlib import closing
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Block, Format, Layout, Request, Source
from tundish.table.sources import open_source
from tundish.testing.promises import Trial, require, same
from tundish.testing.samples import heats

Rows = list[tuple[str, ...]]


def check_format(plugin: Format, trial: Trial) -> None:
    require(not plugin.accepts(object()), "`accepts` must refuse what it does not read")
    data, written = trial.data, heats()[["heat", "process", "temp"]]
    if data is None:
        writes = plugin.suffixes and type(plugin).write is not Format.write
        require(
            writes, "it writes no file, so it must be tried with `data`, a sample that it reads"
        )
        data, given = trial.folder / f"sample{plugin.suffixes[0]}", written.copy()
        plugin.write(given, data)
        require(same(given, written), "`write` must not change its input")
    require(plugin.accepts(data), "`accepts` must accept the sample")
    before = _content(data)
    with closing(plugin.open(data, Layout())) as source:
        rows = _check_reading(source)
        _check_copying(source, rows, trial.folder / f"copy{source.suffix}")
    require(same(before, _content(data)), "reading must not change the input")
    if trial.data is None:
        read = [(heat, process, float(temp)) for heat, process, temp in rows]
        require(read == list(written.itertuples(index=False)), "it must read back what it wrote")


def _check_reading(source: Source) -> Rows:
    rows = _rows(source)
    require(rows, "the sample must give some rows")
    require(rows == _rows(source), "a source must give the same rows on every pass")
    require(rows == _rows(source, 7), "the rows must not depend on the block size")
    return rows


def _check_copying(source: Source, rows: Rows, path: Path) -> None:
    start = 0
    with closing(source.copier(path)) as copier:
        for block in _blocks(source, 7):
            copier.write(block, (np.arange(block.rows) + start) % 2 == 0)
            start += block.rows
    with closing(open_source(path)) as copy:
        require(_rows(copy) == rows[::2], "a copy must hold just the kept rows, as they were")


def _blocks(source: Source, block_rows: int | None) -> list[Block]:
    request = Request(dict.fromkeys(range(len(source.headers)), "text"), block_rows=block_rows)
    parts = list(source.parts(request))
    try:
        parts = pickle.loads(pickle.dumps(parts))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise AssertionError(f"a part must survive pickling, for Dask: {error}.") from error
    # Threads may load them in any order.
    return [part() for part in reversed(parts)][::-1]


def _rows(source: Source, block_rows: int | None = None) -> Rows:
    rows: Rows = []
    columns = range(len(source.headers))
    for block in _blocks(source, block_rows):
        everything = np.arange(block.rows)
        cells = [_texts(block.cells[at].values) for at in columns]
        require({len(one) for one in cells} == {block.rows}, "a column needs a cell for each row")
        written = list(map(_texts, block.written(everything, columns)))
        require(written == cells, "`written` must agree with the cells that were asked for as text")
        require(len(block.lines(everything)) == block.rows, "`lines` must give one for each row")
        require(block.frame().shape == (block.rows, len(columns)), "`frame` must hold every cell")
        rows += zip(*cells, strict=True)
    return rows


def _texts(cells: Any) -> list[str]:
    return [cell or "" for cell in cells.to_pylist()]


def _content(data: Any) -> Any:
    if isinstance(data, str | Path):
        return hash(Path(data).read_bytes()) if Path(data).is_file() else None
    return deepcopy(data) if isinstance(data, pd.DataFrame) else None
