"""A ruleset as a pandera schema, and the typed frame that the schema judges.

What one number per cell cannot hold (an interval's ends, an unreadable cell, an accepted
exception) travels in further columns, whose names start with `tundish:`.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pandera.pandas as pandera

from tundish.contracts.outcome import ACCEPTED, ERROR, SEVERITIES, Outcome
from tundish.contracts.rule import OrderedRule, SurveyingRule, TableRule
from tundish.contracts.values import Numbers, Texts, Value
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.ruleset.assessing import assess, assess_in_order, informed, tally
from tundish.ruleset.frames import frame_of, value_of
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.ruleset.scope import RowScope
from tundish.table.spelling import folded

_DTYPES = {
    "number": "float64",
    "integer": "Int64",
    "text": "str",
    "date": "datetime64[us]",
    "boolean": "boolean",
}


def schema_of(ruleset: Ruleset) -> pandera.DataFrameSchema:
    columns = {
        name: pandera.Column(_DTYPES[column.held], nullable=True, required=not column.optional)
        for name, column in ruleset.columns.items()
    }
    checks = [
        pandera.Check(
            partial(_passes, ruleset, rule, level),
            name=rule.name,
            error=rule.name,
            ignore_na=False,
            raise_warning=level != ERROR,
        )
        for rule in ruleset.rules
        for level in [SEVERITIES.index(rule.spec.severity)]
    ]
    return pandera.DataFrameSchema(columns, checks=checks, name=ruleset.name)


def prepare(ruleset: Ruleset, table: pd.DataFrame) -> pd.DataFrame:
    plan = Plan(replace(ruleset, spec=ruleset.spec.model_copy(update={"detect": None})))
    run = Run(plan.open(table), plan, block_rows=max(len(table), 1))
    if (checked := next(run.blocks(), None)) is None:
        return frame_of(RowScope(run.reader.vocabulary, 0, {}), run.reader.names).astype(
            {name: _DTYPES[binding.reading.type] for name, binding in run.reader.bindings.items()}
        )
    extras = {}
    for name, value in checked.scope.columns.items():
        if value.notes is not None:
            extras[f"tundish:note:{name}"] = value.notes
        if isinstance(value, Numbers) and not value.exact:
            extras |= {f"tundish:low:{name}": value.low, f"tundish:high:{name}": value.high}
    for name, outcome in checked.outcomes.items():
        if len(accepted := outcome.failed[outcome.severities == ACCEPTED]):
            extras[f"tundish:accepted:{name}"] = np.isin(np.arange(checked.rows), accepted)
    frame = frame_of(checked.scope, run.reader.names, integers=True)
    return pd.concat([frame, pd.DataFrame(extras, index=frame.index)], axis="columns")


def _passes(ruleset: Ruleset, rule: NamedRule, level: int, frame: pd.DataFrame) -> pd.Series | bool:
    if rule.column and rule.column not in frame:
        return True
    scope = _scope(ruleset, rule, frame)
    if isinstance(rule.check, TableRule):
        return next(rule.check.conclude(tally(rule, scope), scope), None) is None
    outcome = _outcome(rule, scope)
    passes = np.ones(len(frame), bool)
    passes[outcome.failed[outcome.severities == level]] = False
    return pd.Series(passes, frame.index) | frame.get(f"tundish:accepted:{rule.name}", False)


def _outcome(rule: NamedRule, scope: RowScope) -> Outcome:
    if isinstance(rule.check, OrderedRule):
        return assess_in_order(rule, rule.check.start(), scope, None, 0)
    family = [*rule.unless, rule]
    totals = {one.name: tally(one, scope) for one in family if isinstance(one.check, SurveyingRule)}
    return assess(informed(family, totals)[-1], scope)


def _scope(ruleset: Ruleset, rule: NamedRule, frame: pd.DataFrame) -> RowScope:
    groups = ruleset.vocabulary.groups
    present = {
        group: [name for name in frame if name in members] for group, members in groups.items()
    }
    inputs = {name for one in (rule, *rule.unless) for name in one.inputs if name in frame}
    columns = {name: _column(ruleset, frame, name) for name in inputs}
    return RowScope(replace(ruleset.vocabulary, groups=present), len(frame), columns)


def _column(ruleset: Ruleset, frame: pd.DataFrame, name: str) -> Value:
    value = value_of(frame[name])
    if isinstance(value, Texts):
        allowed = ruleset.columns[name].values or {}
        value = replace(value, cased=len(set(map(folded, allowed))) < len(allowed))
    if f"tundish:low:{name}" in frame:
        value = Numbers(*(frame[f"tundish:{end}:{name}"].to_numpy() for end in ("low", "high")))
    notes = frame.get(f"tundish:note:{name}")
    return value if notes is None else replace(value, notes=notes.to_numpy())
