"""Proposes compositions and settings that should meet a target."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from tundish.errors import TundishError
from tundish.pipeline.designing.brief import Brief, draw_up
from tundish.pipeline.designing.judge import Judge
from tundish.pipeline.designing.presenting import describe, tabulate
from tundish.pipeline.designing.search import choose, evolve, invert
from tundish.pipeline.designing.space import Space
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.model import FORWARD_MODELS, train
from tundish.pipeline.learning.reconciling import load_together
from tundish.pipeline.learning.study import lay_out
from tundish.pipeline.learning.target import Kind
from tundish.pipeline.returning import publish
from tundish.registry import Choice
from tundish.results.design import DesignResult
from tundish.table.outputs import writer_of

_METHODS = {"search": evolve, "inverse": invert}
_MOST_STARTS = 3000


def design(
    data: Any,
    *,
    want: str,
    limit: str | Sequence[str] = (),
    process: str | Sequence[str] = (),
    candidates: int = 5,
    method: Literal["search", "inverse"] = "search",
    rules: Any = None,
    completer: Choice | Sequence[Choice] | None = None,
    kind: Kind | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Sequence[str] = (),
    seed: int = 0,
    out: str | Path | None = None,
) -> DesignResult:
    """Propose distinct candidates that should meet `want`, each within every `limit`.

    The composition and the `process` columns vary. A candidate takes its other settings from a
    known row. If the target is out of reach, the result says so and holds the closest ones.
    """
    if out is not None:
        writer_of(out)
    if method not in _METHODS or candidates < 1:
        raise TundishError('--method is "search" or "inverse", and --candidates is at least 1.')
    completers = trials.create(completer or FORWARD_MODELS)
    dataset = Dataset(load_together([data], rules, sheet, encoding, ignore))
    limits, process = ([one] if isinstance(one, str) else list(one) for one in (limit, process))
    brief = draw_up(dataset, want, limits, process, kind, seed)

    known = _starting_rows(dataset, brief, seed)
    studies = (lay_out(dataset, one, known.columns, None, seed) for one in brief.targets)
    judge = Judge(
        Space(dataset, known, brief.process, [brief.want, *brief.limits]),
        [train(study, completers, seed) for study in studies],
        brief.want,
        brief.limits,
        dataset.passes_rules,
        dataset.frame.loc[known.index, [target.name for target in brief.targets]],
        seed,
    )
    proposals = _METHODS[method](judge, seed)
    chosen = choose(judge, proposals, candidates)
    if not len(chosen):
        raise TundishError(f"{dataset.name}: nothing near its rows satisfies the limits and rules.")
    rows, ratings = (table.iloc[chosen] for table in proposals)
    found, reachable = describe(dataset, brief, judge, rows, ratings), bool(ratings["meets"].all())
    result = DesignResult(
        name=dataset.name,
        want=want,
        limits=limits,
        method=method,
        reachable=reachable,
        table=tabulate(found, reachable=reachable),
        candidates=found,
        targets={model.study.target.label: model.validation for model in judge.models},
        notes=[*brief.notes(dataset), *dataset.notes],
    )
    if out is None:
        return result
    return replace(
        result, files=publish("design", result, result.table, result.table, out, dataset.tables)
    )


def _starting_rows(data: Dataset, brief: Brief, seed: int) -> pd.DataFrame:
    """The inputs of the rows in which a target was measured."""
    inputs = {*data.composition.parts, *brief.process, *brief.held}
    rows = data.frame.loc[brief.measured, [name for name in data.frame if name in inputs]]
    rows = rows.fillna(dict.fromkeys(data.composition.parts, 0))
    return rows.sample(min(len(rows), _MOST_STARTS), random_state=seed).sort_index()
