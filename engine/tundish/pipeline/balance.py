"""Evens out the classes of a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tundish.errors import TundishError
from tundish.pipeline.loading import load
from tundish.pipeline.mining.assembling import assemble, refuse_other_mark
from tundish.pipeline.mining.labelled import Labelled
from tundish.pipeline.mining.resampling import create_balancer, resample
from tundish.pipeline.returning import publish
from tundish.registry import Choice
from tundish.results.balance import BalanceResult, ClassCounts
from tundish.table.outputs import writer_of
from tundish.wording import count


def balance(
    data: Any,
    *,
    label: str,
    balancer: Choice = "hybrid",
    r1: float | None = None,
    r2: float | None = None,
    clusters: int | None = None,
    neighbours: int | None = None,
    rules: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Sequence[str] = (),
    seed: int = 0,
    out: str | Path | None = None,
) -> BalanceResult:
    """Resample a table, given as a path or a DataFrame, so that the classes of `label` even out.

    Real rows come out unchanged. `r1` is the rows before per row after, and `r2` the rows of the
    largest class per row of another; they, `clusters` and `neighbours` go to the balancer.
    """
    if out is not None:
        writer_of(out)
    sizing = {"r1": r1, "r2": r2, "clusters": clusters, "neighbours": neighbours}
    if (chosen := create_balancer(balancer, sizing)) is None:
        raise TundishError("With no balancer there is nothing to do. Try --balancer hybrid.")
    table = load(data, rules=rules, sheet=sheet, encoding=encoding, ignore=ignore)
    refuse_other_mark(table)
    labelled = Labelled(table, label)
    examples = labelled.examples
    if examples.rows.columns.empty:
        raise TundishError(f"{table.name} has no column to balance by. {' '.join(labelled.notes)}")
    balanced = resample(examples, chosen, seed)

    kept, made = examples[balanced.kept].sizes, Counter(balanced.made_labels)
    classes = {c: ClassCounts(n, kept.get(c, 0), made[c]) for c, n in examples.sizes.items()}
    notes = [*labelled.notes, *balanced.notes]
    if unused := len(table.frame) - len(examples.labels):
        notes.append(f"The output still holds the {count(unused, 'row')} not learned from.")
    cells, typed = assemble(labelled, balanced)
    result = BalanceResult(typed, labelled.name, chosen.name, classes, notes)
    if out is None:
        return result
    return replace(result, files=publish("balance", result, cells, typed, out, [table]))
