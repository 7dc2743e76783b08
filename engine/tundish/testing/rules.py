"""The contracts of rules and functions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Positions
from tundish.contracts.function import Function
from tundish.contracts.rule import BaseRule, OrderedRule, Rule, SurveyingRule, TableRule
from tundish.contracts.sentences import spell
from tundish.contracts.values import Group, Value, type_of
from tundish.pipeline.check import check
from tundish.ruleset.frames import value_of
from tundish.ruleset.loading import load_ruleset
from tundish.ruleset.scope import RowScope
from tundish.testing.promises import (
    SEED,
    Trial,
    repeated,
    require,
    require_independent_rows,
    same,
)
from tundish.testing.samples import faulty_heats

_ARGUMENTS = {
    "number": "temp",
    "text": "process",
    "date": "poured",
    "boolean": "sound",
    "group": "composition",
    "any": "pressure",
}
_EXPLAINED = "it must explain every row that fails"
Columns = Mapping[str, Value]


def check_rule(rule: BaseRule, trial: Trial) -> None:
    table, columns, sections = _setting(trial)
    entry = rule.model_dump(by_alias=True, exclude_none=True, mode="json")
    ruleset = load_ruleset({**sections, "rules": [{"name": "tried", **entry}]})
    [tried] = (one.check for one in ruleset.rules if one.name == "tried")
    require(
        type(tried) is type(rule), "a ruleset must select it by its name, or by one of its `keys`"
    )

    def answers(columns: Columns) -> list[Any]:
        scope = RowScope(ruleset.vocabulary, len(table), columns)
        found: list[Any] = [rule.describe(scope)]
        if isinstance(rule, SurveyingRule | TableRule):
            found.append(rule.tally(scope))
        if isinstance(rule, OrderedRule):
            found.append(rule.start().judge(scope, np.arange(scope.rows) + 1)[0])
        if isinstance(rule, Rule):
            found.append(truths := rule.judge(scope))
            require(not np.any(truths.true & truths.false), "no row may both pass and fail")
            if not isinstance(rule, SurveyingRule) and truths.false.any():
                complaints = list(rule.explain(scope.take(np.flatnonzero(truths.false))))
                require(complaints, _EXPLAINED)
        return found

    def findings(rows: pd.DataFrame, block_rows: int | None = None) -> pd.DataFrame:
        result = check(rows, ruleset, block_rows=block_rows)
        found = result.findings[result.findings["rule"] == "tried"]
        explained = found["row"].nunique() == result.summary.rules["tried"].failed
        require(explained or isinstance(rule, TableRule), _EXPLAINED)
        labels = [-1 if pd.isna(row) else rows.index[row - 1] for row in found["row"]]
        return found[["column", "message"]].set_axis(labels).sort_index(kind="stable")

    repeated("judge", answers, columns)
    whole = findings(table)
    require(same(whole, findings(table, 7)), "its findings must not depend on the block size")
    if not isinstance(rule, OrderedRule):
        shuffled = findings(table.sample(frac=1, random_state=SEED))
        require(same(whole, shuffled), "its findings must not depend on the order of the rows")


def check_function(function: Function, trial: Trial) -> None:
    table, columns, sections = _setting(trial)
    takes = [one for one in function.takes if one != "..."]
    require(takes and set(takes) <= set(_ARGUMENTS), f"`takes` must list {', '.join(_ARGUMENTS)}")
    arguments = trial.arguments or [_ARGUMENTS[one] for one in takes]
    vocabulary = load_ruleset({**sections, "rules": [{"min_rows": 1}]}).vocabulary

    def call(columns: Columns) -> Any:
        scope = RowScope(vocabulary, len(next(iter(columns.values()))), columns)
        given = [scope.group(a) if a in vocabulary.groups else scope.evaluate(a) for a in arguments]
        return _as_text(function.call(*given), scope.rows)

    def on_rows(rows: Positions) -> Any:
        return call({name: column.take(rows) for name, column in columns.items()})

    repeated("call", call, columns)
    require_independent_rows("call", on_rows, len(table))
    # A ruleset is vetted by running it on no rows.
    on_rows(np.arange(0))


def _as_text(answer: Any, rows: int) -> Any:
    parts = list(answer.values()) if isinstance(answer, Group) else [answer]
    require(
        all(isinstance(part, Value) and len(part) == rows for part in parts),
        "`call` must give Numbers, Texts or Truths, with an entry for each row",
    )
    return np.column_stack([np.array(spell(part).to_pylist(), object) for part in parts])


def _setting(trial: Trial) -> tuple[pd.DataFrame, Columns, dict[str, Any]]:
    """The table, its typed columns, and a ruleset that declares them."""
    table = faulty_heats() if trial.data is None else trial.data.reset_index(drop=True)
    columns = {name: value_of(table[name]) for name in table}
    simulated = {"composition": {"columns": ["Al", "Si", "Mg"]}} if trial.data is None else {}
    sections = {"tundish": 1, "groups": simulated, **trial.ruleset}
    grouped = {name for group in sections["groups"].values() for name in group["columns"]}
    types = {name: {"type": type_of(columns[name])} for name in columns if name not in grouped}
    return table, columns, {"columns": types, **sections}
