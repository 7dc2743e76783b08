"""Drafts a ruleset from a table that may itself hold errors."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.errors import TundishError
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.pipeline.checking.scoring import training_sample
from tundish.pipeline.inferring.census import Census, counting
from tundish.pipeline.inferring.columns import add_short_names, describe_column
from tundish.pipeline.inferring.draft import Draft, Guess
from tundish.pipeline.inferring.orderings import guess_orderings
from tundish.pipeline.inferring.ranges import guess_ranges
from tundish.pipeline.inferring.sums import guess_sums, guess_totals
from tundish.results.infer import InferResult
from tundish.table.outputs import Outputs
from tundish.table.roles import Role, column_roles, holds_numbers

SAMPLE_ROWS = 20_000


def infer(
    data: Any,
    *,
    out: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    seed: int = 0,
) -> InferResult:
    """Draft a commented ruleset, in which each rule carries its evidence.

    Args:
        data: A path or a DataFrame. Blanks, keys and allowed values are counted over every row;
            ranges, sums and orderings are learned from a seeded sample of a large table.
        out: The YAML file to write.
        ignore: Columns to leave out of the draft.
    """
    plan = Plan.of()
    with closing(plan.open(data, sheet, encoding)) as source:
        run = Run(source, plan, ignore=ignore, every_column=True)
        columns = {
            name: Census(binding, source.headers[binding.position])
            for name, binding in run.reader.bindings.items()
        }
        blocks = counting(run.blocks("Reading"), columns)
        sample = training_sample(blocks, list(columns), SAMPLE_ROWS, seed)
    if sample.empty:
        raise TundishError(f"{source.name} has no rows or no columns to draft a ruleset from.")
    rows = next(iter(columns.values())).rows
    name = Path(source.name).stem if source.paths else "draft"
    read = _conventions(run, columns.values(), sheet=sheet, encoding=encoding)
    draft = Draft(name, rows, read, _saved_with(run))
    _guess(draft, columns, sample, seed)
    text = draft.text()
    if out is not None:
        with Outputs(Path(out).parent, inputs=source.paths) as files:
            files.path(Path(out).name).write_text(text, encoding="utf-8")
    return InferResult(
        source.name,
        rows,
        text,
        columns=list(columns),
        evidence={rule.keys["name"]: rule.evidence[0] for rule in draft.rules},
        notes=[*run.reader.notes, *draft.read.evidence],
        path=None if out is None else Path(out),
    )


def _conventions(run: Run, columns: Iterable[Census], **given: str | None) -> Guess:
    """What the next file may not show. A few dates often fit both orders."""
    stated = given | {"date_order": run.reader.conventions.date_order}
    read = Guess({key: value for key, value in stated.items() if value})
    for doubt in run.reader.doubts:
        if doubt.key == "decimal":
            mark = read.keys["decimal"] = "." if doubt.other == "," else ","
            read.evidence.append(
                f'No cell shows which the decimal mark is. Confirm `decimal: "{mark}"`.'
            )
        elif any(census.needs_date_order for census in columns):
            read.evidence.append(f"The dates can be read in two ways. {doubt.question()}")
    return read


def _saved_with(run: Run) -> dict[str, str]:
    """What each file shows for itself, and what changes with the computer that saves it."""
    found = {"delimiter": run.source.layout.delimiter, "decimal": run.reader.conventions.decimal}
    return {key: value for key, value in found.items() if value}


def _guess(draft: Draft, columns: dict[str, Census], sample: pd.DataFrame, seed: int) -> None:
    roles = column_roles(sample)
    for name, census in columns.items():
        if census.is_mixed(roles[name]):
            roles[name] = Role.FREE_TEXT
        describe_column(draft, name, census, roles[name])
    add_short_names(draft, columns)
    sample = sample.sample(frac=1, random_state=np.random.default_rng(seed))

    def having(*wanted: Role) -> pd.DataFrame:
        return sample[[name for name in sample if roles[name] in wanted]]

    amounts = having(Role.MEASUREMENT, Role.CONSTANT, Role.CATEGORY)
    amounts = amounts[[name for name in amounts if holds_numbers(amounts[name])]]
    parts = guess_sums(draft, amounts.astype(float))
    measured = having(Role.MEASUREMENT).astype(float)
    others = measured[[name for name in measured if name not in parts]]
    guess_totals(draft, others)
    guess_orderings(draft, others)
    guess_ranges(draft, measured, having(Role.CATEGORY).select_dtypes(exclude="boolean"))
