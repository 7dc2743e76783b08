"""Judges rows in order against a model, and raises each alarm at once."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import pyarrow as pa

from tundish.contracts.destination import FINDINGS
from tundish.contracts.format import Layout
from tundish.contracts.outcome import CheckedBlock
from tundish.pipeline.checking.findings import table_findings
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.pipeline.checking.tally import Tally
from tundish.pipeline.monitoring.alarms import alarms_of
from tundish.pipeline.monitoring.arrivals import arrivals
from tundish.pipeline.monitoring.ewma import Smoother
from tundish.pipeline.monitoring.folder import open_folder
from tundish.pipeline.monitoring.history import History
from tundish.pipeline.monitoring.stream import Stream
from tundish.results.monitor import Alarm, MonitorResult
from tundish.ruleset.loading import Rules


def monitor(
    data: Any,
    model: str | Path,
    *,
    rules: Rules | None = None,
    out: str | Path | None = None,
    ewma: float | None = None,
    on_alarm: Callable[[Alarm], object] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
) -> MonitorResult:
    """Judge rows in order against a model from `fit`, as `check` would.

    Args:
        data: A table, or `-` to judge each line of standard input as it arrives.
        rules: Rules to apply instead of the model's own.
        out: A folder for scores.csv, findings.csv, summary.json and report.html.
        ewma: Also watch a running average of the score, in which the newest row has this weight.
        on_alarm: Called at once for each row that is unusual, breaks a rule or cannot be judged.
    """
    live = isinstance(data, str) and data == "-"
    named = [Path(one) for one in (data, rules, model) if isinstance(one, str | os.PathLike)]
    with ExitStack() as stack:
        folder = None if out is None else stack.enter_context(open_folder(Path(out), named))
        # Opening a model tries it on a row, so its detectors are warm before the first line.
        plan = Plan.of(rules, model)
        assert plan.saved is not None
        fitted = plan.saved.model
        smoother = None if ewma is None else Smoother(fitted, ewma)
        if live:
            run = _follow(plan, Path(stack.enter_context(TemporaryDirectory())), encoding, ignore)
        else:
            run = Run(
                stack.enter_context(closing(plan.open(data, sheet, encoding))), plan, ignore=ignore
            )
        if folder:
            folder.outputs.protect(run.source.paths)
        tally, history = Tally(run), History(fitted, endless=live)
        # An endless stream ends by being interrupted.
        with suppress(*[KeyboardInterrupt] * live):
            for checked, findings in _judged(run, smoother):
                tally.add(checked)
                history.add(checked, findings)
                if folder:
                    folder.scores.write(checked.scores)
                    folder.findings.write(findings)
                if on_alarm:
                    for alarm in alarms_of(checked, findings):
                        on_alarm(alarm)
        summary = tally.conclude(fitted.seed)
        result = history.result(summary, table_findings(summary), ewma)
        if folder:
            folder.findings.write(table_findings(summary))
            folder.finish(result)
    return replace(result, out=None if out is None else str(out))


def _follow(plan: Plan, scratch: Path, encoding: str | None, ignore: Iterable[str]) -> Run:
    assert plan.saved is not None
    read = plan.ruleset.spec.read
    encoding = encoding or read.encoding
    layout = Layout(None, encoding and "utf-8", read.delimiter, read.header)
    lines = arrivals(cast(BufferedIOBase, sys.stdin.buffer), encoding)
    stream = Stream(lines, layout, scratch, plan.saved.model.columns)
    # Threads would read ahead, and so hold each row back until the next had come.
    run = Run(stream, plan, ignore=ignore, spread=map)
    stream.follow()
    return run


def _judged(run: Run, smoother: Smoother | None) -> Iterator[tuple[CheckedBlock, pa.Table]]:
    for checked in run.blocks("Monitoring"):
        if checked.rows:
            checked = smoother(checked) if smoother else checked
            worded = run.findings([run.evidence(checked)])
            yield checked, next(worded, FINDINGS.empty_table())
