"""Measures how well the detectors, with and without the rules, find a table's wrong rows."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.detection.fitting import SAMPLE_ROWS
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.pipeline.evaluation.cases import Case, labelled_case, planted_cases
from tundish.pipeline.evaluation.metrics import measure
from tundish.pipeline.evaluation.planting import KINDS
from tundish.pipeline.evaluation.trial import run_methods
from tundish.pipeline.loading import Table, load
from tundish.progress import track
from tundish.registry import Choice
from tundish.results.evaluate import EvaluateResult
from tundish.ruleset.loading import Rules
from tundish.table.outputs import Outputs
from tundish.table.sources import open_source
from tundish.wording import count


def evaluate(
    data: Any,
    rules: Rules | None = None,
    *,
    label: str | None = None,
    bad: Sequence[object] = (),
    detector: Choice | Sequence[Choice] = (),
    plant: Sequence[str] = (),
    rate: float = 0.05,
    repeats: int = 3,
    out: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    seed: int = 0,
) -> EvaluateResult:
    """Plant errors in `rate` of the rows, or take those that `label` marks, and look for them."""
    _check_options(label, bad, plant, rate, repeats)
    plan, ignore = Plan.of(rules), list(ignore)
    detection = (plan.ruleset.spec.detect or Detection()).using(detector)
    detection.plugins()
    ruleset = None if rules is None else plan.ruleset
    table = load(data, rules=ruleset, sheet=sheet, encoding=encoding, ignore=ignore)
    with closing(open_source(table.written.head(1000))) as head:
        detection = Run(head, plan, ignore=ignore, every_column=True).fitted_to(detection)
    if label is None:
        seeds = range(seed, seed + repeats)
        cases = planted_cases(table, detection, _several(plant) or list(KINDS), rate, seeds)
        cases = track(cases, "Evaluating", repeats)
    else:
        detection = detection.model_copy(
            update={"ignore": [*detection.ignore, table.column(label)]}
        )
        cases = iter([labelled_case(table, label, _several(bad), seed)])
    result = _tried(table, cases, detection, seed)
    if out is not None:
        with Outputs(out, table.paths) as outputs:
            outputs.table("evaluation.csv", result.metrics.round(4))
    return result


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _check_options(label: str | None, bad: Any, plant: Any, rate: float, repeats: int) -> None:
    if not 0 < rate <= 0.5:
        raise TundishError(f"The rate is a share above 0 and up to 0.5, such as 0.05, not {rate}.")
    if repeats < 1:
        raise TundishError("It takes at least one repeat.")
    if label is None and _several(bad):
        raise TundishError("--bad names a value of the --label column, so it needs --label.")
    if label is not None and plant:
        raise TundishError("Give --label or --plant: with real labels, nothing is planted.")


def _tried(table: Table, cases: Iterable[Case], detection: Detection, seed: int) -> EvaluateResult:
    lines, finds = [], []
    for case in cases:
        wrong = case.faults != ""
        methods = run_methods(case.frame, case.rejected, detection, table.units, seed)
        for (method, ruled), scores in methods.items():
            lines.append({"method": method, "rules": ruled, **measure(scores, wrong)})
        whole_check = list(methods.values())[-1]
        finds.append(pd.Series(whole_check[wrong] > 1, case.faults[wrong]))
    caught = pd.concat(finds).groupby(level=0).mean().to_dict()
    return EvaluateResult(
        name=table.name,
        rows=len(case.frame),
        wrong=int(wrong.sum()),
        truth=case.truth,
        metrics=pd.DataFrame(lines).groupby(["method", "rules"], sort=False).mean().reset_index(),
        caught=caught if len(caught) > 1 else {},
        notes=_notes(table, len(case.frame), unscored=int(np.isnan(whole_check).sum())),
    )


def _notes(table: Table, rows: int, *, unscored: int) -> list[str]:
    notes = list(table.notes)
    if left := len(table.frame) - rows:
        why = "beyond the sample" if rows == SAMPLE_ROWS else "not known to be sound or wrong"
        notes.append(f"Left out: {count(left, 'row')} {why}.")
    if unscored:
        notes.append(
            f"Not scored, and so not flagged: {count(unscored, 'row')} in too small a group"
            " or with too many blanks."
        )
    if table.ruleset and table.ruleset.spec.detect is None:
        notes.append("The ruleset has no `detect` section, so `check` would run its rules alone.")
    return notes
