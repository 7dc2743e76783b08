"""Checks a table: rules, then detectors on the rows that are left."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from tundish.contracts.destination import Destination
from tundish.pipeline.checking.engines import spread_on
from tundish.pipeline.checking.evidence import Evidence
from tundish.pipeline.checking.findings import table_findings
from tundish.pipeline.checking.folder import Folder
from tundish.pipeline.checking.keeping import Kept
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.pipeline.checking.tally import Tally
from tundish.pipeline.checking.tidying import tidy_rows
from tundish.pipeline.destination import destination_of
from tundish.results.check import CheckResult
from tundish.ruleset.loading import Rules

log = logging.getLogger(__name__)


def check(
    data: Any,
    rules: Rules | None = None,
    *,
    model: str | Path | None = None,
    out: str | Path | None = None,
    strict: bool = False,
    tidy: bool = False,
    report: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    seed: int = 0,
    engine: Any = "local",
    keep: bool = True,
    block_rows: int | None = None,
) -> CheckResult:
    """Say which rows of a table are wrong, which cell, and why.

    Args:
        data: A path, a database URL, or a pandas, polars, Arrow or Dask table. It is never changed.
        rules: A ruleset's path, a bundled name or a dict. Without it, the default detection runs.
        model: A file from `fit`. Its detectors run, and its rules unless `rules` is given.
        out: A folder or database URL to write to, or `-` for the passed rows on standard output.
        strict: Count every warning as an error.
        tidy: Also write tidy.csv.
        report: Further reports to write, such as `workbook` or `junit`.
        ignore: Columns to leave out of rules and detection.
        engine: `local`, `dask` for a local cluster, or a Dask scheduler's address or `Client`.
        keep: Hold the rows for `passed`, `rejected` and `findings`. False keeps memory flat.
        block_rows: The rows in a block. It changes speed and memory, never the result.
    """
    named = [Path(one) for one in (data, rules, model) if isinstance(one, str | os.PathLike)]
    with ExitStack() as stack:
        # First of all, so that even a run which cannot start withdraws the last one's summary.
        destination = stack.enter_context(destination_of(out, named, report, tidy=tidy))
        plan = Plan.of(rules, model)
        source = stack.enter_context(closing(plan.open(data, sheet, encoding)))
        destination.begin(source)
        run = Run(
            source,
            plan,
            ignore=ignore,
            strict=strict,
            every_column=tidy,
            block_rows=block_rows,
            spread=stack.enter_context(spread_on(engine)),
        )
        if plan.saved is None and (detection := plan.ruleset.spec.detect):
            run.learn(detection, seed)
        if tidy and isinstance(destination, Folder):
            destination.tidy = partial(tidy_rows, run)
        result = _stream(
            run, Kept(run, data, whole=keep), destination, seed, worded=out is not None
        )
    log.info("%s", result.summary.verdict)
    return result


def _stream(
    run: Run, kept: Kept, destination: Destination, seed: int, *, worded: bool
) -> CheckResult:
    tally = Tally(run)

    def evidence() -> Iterator[Evidence | None]:
        for checked in run.blocks():
            tally.add(checked)
            destination.rows(checked)
            if kept.add(checked, worded=worded) or worded:
                yield run.evidence(checked)

    for findings in run.findings(evidence()):
        kept.pick_examples(findings)
        destination.findings(findings)
    result = CheckResult(tally.conclude(seed), kept)
    destination.findings(table_findings(result.summary))
    destination.finish(result)
    return result
