"""Keeps what a result needs: the whole table for a caller in Python, else a few examples."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.destination import FINDINGS, Destination
from tundish.contracts.format import Positions, flat_names
from tundish.contracts.outcome import CheckedBlock
from tundish.errors import TundishError
from tundish.pipeline.checking.findings import table_findings
from tundish.pipeline.checking.run import Run
from tundish.pipeline.checking.tidying import tidy_rows, with_undeclared
from tundish.results.check import Rows
from tundish.results.summary import Summary
from tundish.threads import in_threads

_FLAGS_SHOWN = 3
_WORTH_THREADS = 100_000


class Kept(Rows):
    def __init__(self, run: Run, data: Any, *, whole: bool) -> None:
        self._run, self._whole = run, whole
        self._frame = data.copy(deep=False) if isinstance(data, pd.DataFrame) else None
        self._blocks: list[CheckedBlock] = []
        self._rules_met: set[str] = set()
        self._unworded: list[CheckedBlock] = []
        self._examples: dict[str, dict[str, Any]] = {}
        self._flags: list[tuple[float, int, str]] = []

    def add(self, checked: CheckedBlock, *, worded: bool) -> bool:
        """Take a block. True if its findings must now be worded, for the sake of an example."""
        if checked.judgement is not None:
            self._keep_strongest_flags(checked.judgement)
        failed = {name for name, outcome in checked.outcomes.items() if len(outcome.failed)}
        failed |= {flaw.rule for flaw in checked.block.flaws}
        is_news = not failed <= self._rules_met
        self._rules_met |= failed
        if self._whole:
            self._blocks.append(checked)
            if is_news and not worded:
                self._unworded.append(checked)
        return is_news and not self._whole

    def pick_examples(self, findings: pa.Table) -> None:
        for rule in self._rules_met - self._examples.keys():
            if (at := pc.index(findings["rule"], rule).as_py()) >= 0:
                self._examples[rule] = findings.slice(at, 1).to_pylist()[0]

    def examples(self) -> list[dict[str, Any]]:
        for findings in self._run.findings(map(self._run.evidence, self._unworded)):
            self.pick_examples(findings)
        flags = [{"stage": "detect", "row": row + 1, "message": why} for _, row, why in self._flags]
        return [*self._examples.values(), *flags]

    def split(self, *, rejected: bool) -> pd.DataFrame:
        chosen = (
            np.concatenate([np.zeros(0, bool), *(one.rejected for one in self._all())]) == rejected
        )
        return _rows_of(self._table, np.flatnonzero(chosen))

    def tidy(self) -> pd.DataFrame:
        pieces = [tidy_rows(self._run, checked) for checked in self._all()]
        tidy = pd.concat(pieces) if pieces else pd.DataFrame(columns=self._run.reader.names)
        tidy = with_undeclared(self._run, tidy, lambda: self._table)
        return tidy if self._frame is None else tidy.set_axis(self._frame.index[tidy.index])

    def scores(self) -> pd.DataFrame | None:
        scored = [checked.scores for checked in self._all() if checked.scores is not None]
        return pd.concat(scored, ignore_index=True) if scored else None

    def findings(self, summary: Summary) -> pa.Table:
        worded = self._run.findings(map(self._run.evidence, self._all()))
        return pa.concat_tables([FINDINGS.empty_table(), *worded, table_findings(summary)])

    def replay(self, destination: Destination, summary: Summary) -> None:
        destination.begin(self._run.source)
        for checked in self._all():
            destination.rows(checked)
        destination.findings(self.findings(summary))

    def _all(self) -> list[CheckedBlock]:
        if not self._whole:
            raise TundishError("This check kept no rows. Read its files, or pass keep=True.")
        return self._blocks

    @cached_property
    def _table(self) -> pd.DataFrame:
        if self._frame is not None:
            return self._frame
        if not self._all():
            return pd.DataFrame(columns=flat_names(self._run.source.headers))
        return pd.concat([checked.block.frame() for checked in self._all()], ignore_index=True)

    def _keep_strongest_flags(self, judgement: Any) -> None:
        lines = judgement.findings[~judgement.findings.index.duplicated()]
        strongest = judgement.scores["score"][lines.index].nlargest(_FLAGS_SHOWN)
        self._flags += [(-score, row, lines["message"][row]) for row, score in strongest.items()]
        self._flags = sorted(self._flags)[:_FLAGS_SHOWN]


def _rows_of(table: pd.DataFrame, rows: Positions) -> pd.DataFrame:
    """`table.take(rows)`, but on every core."""
    if len(rows) < _WORTH_THREADS:
        return table.take(rows)

    def taken(column: pd.Series) -> Any:
        return (column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array).take(
            rows
        )

    index, columns = table.index.take(rows), [column for _, column in table.items()]
    each = zip(in_threads(taken, columns), columns, strict=True)
    series = [pd.Series(values, index, column.dtype, copy=False) for values, column in each]
    return pd.DataFrame(dict(enumerate(series)), index, copy=False).set_axis(
        table.columns, axis="columns"
    )
