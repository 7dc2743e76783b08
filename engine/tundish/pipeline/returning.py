"""Gives the user's table back, for balance, complete, predict and design."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from tundish.contracts.plugin import answering
from tundish.contracts.report import Report
from tundish.pipeline.loading import Table
from tundish.registry import installed
from tundish.table.outputs import Outputs, writer_of
from tundish.table.roles import holds_numbers

_DECIMAL_POINT = str.maketrans({".": None, ",": "."})


def as_written(table: Table) -> pd.DataFrame:
    """The cells as they are, but for a decimal comma, since every output has a point."""
    cells = table.written.reset_index(drop=True)
    if table.conventions.decimal == ",":
        for name, place in table.positions.items():
            column, values = cells.iloc[:, place], table.frame[name]
            if holds_numbers(values) and not holds_numbers(column):
                pointed = column.map(lambda c: c.translate(_DECIMAL_POINT) if type(c) is str else c)
                cells.isetitem(place, pointed.where(values.notna(), column))
    return cells


def with_true_numbers(cells: pd.DataFrame, places: Iterable[int]) -> pd.DataFrame:
    """Numbers in place of text in these columns, wherever that loses nothing."""
    table = cells.infer_objects()
    for place in places:
        column = table.iloc[:, place].replace("", None)
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.count() == column.count():
            table.isetitem(place, numbers)
    return table


def indexed_like(data: object, table: pd.DataFrame) -> pd.DataFrame:
    """Under the caller's own index, or a column assigned back would land on the wrong rows."""
    is_alike = isinstance(data, pd.DataFrame) and len(data) == len(table)
    return table.set_axis(data.index) if is_alike else table  # type: ignore[attr-defined]


def publish(
    job: str,
    result: object,
    cells: pd.DataFrame,
    typed: pd.DataFrame,
    out: str | Path,
    inputs: Sequence[Table],
) -> list[Path]:
    """Text takes the `cells`, which keep `12.50` as it is. `alloys.html` goes by `alloys.csv`."""
    out = Path(out)
    reports: list[type[Report[object]]] = installed().of(Report)
    with Outputs(out.parent, inputs=[path for one in inputs for path in one.paths]) as files:
        files.table(out.name, cells if writer_of(out).name == "csv" else typed)
        for report in reports:
            if report.job == job:
                name = f"{out.stem}.{report.file_name.removeprefix('report.')}"
                with answering(report):
                    report().write(result, files.path(name))
        return [out.parent / name for name in files.names]
