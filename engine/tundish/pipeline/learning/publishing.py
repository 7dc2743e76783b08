"""Writes a job's table, with its reports beside it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tundish.contracts.report import Report
from tundish.pipeline.loading import Table
from tundish.registry import installed
from tundish.table.outputs import Outputs


def publish(
    job: str, result: object, table: pd.DataFrame, out: str | Path, inputs: Sequence[Table]
) -> list[Path]:
    """Beside `alloys.csv`, the report is `alloys.html`."""
    out = Path(out)
    reports: list[type[Report[object]]] = installed().of(Report)
    with Outputs(out.parent, inputs=[path for one in inputs for path in one.paths]) as files:
        files.table(out.name, table)
        for report in reports:
            if report.job == job:
                name = f"{out.stem}.{report.file_name.removeprefix('report.')}"
                report().write(result, files.path(name))
        return [out.parent / name for name in files.names]
