"""Applies one rule to some rows. The engine and the pandera schema both come through here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tundish.contracts.format import Mask, Positions
from tundish.contracts.outcome import ACCEPTED, ERROR, WARNING, Outcome
from tundish.contracts.plugin import answering
from tundish.contracts.rule import Complaint, Memory, Rule, SurveyingRule, TableRule
from tundish.contracts.values import Note, Numbers, Texts, Truths
from tundish.errors import TundishError
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope

_ALL_PASSED = Outcome(np.zeros(0, np.int64), np.zeros(0, np.int8))


def assess(rule: NamedRule, scope: RowScope, trusted: Mask | None = None) -> Outcome:
    """Judge rows by a rule that needs no earlier ones."""
    truths = judge(rule, scope)
    if truths.is_everywhere and rule.spec.when is None and trusted is None:
        return _ALL_PASSED
    failed, judged = truths.false, truths.known
    skipped = 0
    if (applies := _applies(rule, scope, trusted)) is not None:
        failed, judged = failed & applies.true, judged & applies.true
        skipped = int(np.count_nonzero(applies.false))
    unchecked = scope.rows - skipped - int(np.count_nonzero(judged))
    rows = np.flatnonzero(failed)
    for earlier in rule.unless if len(rows) else ():
        covered = assess(earlier, scope.take(rows)).failed
        rows, skipped = np.delete(rows, covered), skipped + len(covered)
    return Outcome(rows, _severities(rule, scope, rows), skipped, unchecked)


def assess_in_order(
    rule: NamedRule, memory: Memory, scope: RowScope, trusted: Mask | None, start: int
) -> Outcome:
    """Judge rows against those that `memory` has seen. `start` rows came before."""
    rows, skipped = np.arange(scope.rows), 0
    if (applies := _applies(rule, scope, trusted)) is not None:
        rows, skipped = np.flatnonzero(applies.true), int(np.count_nonzero(applies.false))
    truths, complaint = memory.judge(
        scope if applies is None else scope.take(rows), rows + start + 1
    )
    failed = rows[truths.false]
    unchecked = scope.rows - skipped - int(np.count_nonzero(truths.known))
    severities = np.full(len(failed), ERROR if rule.spec.severity == "error" else WARNING, np.int8)
    return Outcome(failed, severities, skipped, unchecked, complaint)


def judge(rule: NamedRule, scope: RowScope) -> Truths:
    assert isinstance(rule.check, Rule)
    try:
        truths = rule.check.judge(scope)
    except TundishError:
        raise
    except Exception as error:
        raise TundishError(
            f'The rule "{rule.name}" failed: {type(error).__name__}: {error}'
        ) from error
    if not isinstance(truths, Truths) or np.shape(truths.true) != (scope.rows,):
        raise TundishError(f'The rule "{rule.name}" did not give one verdict for each row.')
    return truths


def tally(rule: NamedRule, scope: RowScope, trusted: Mask | None = None) -> Counter[str]:
    assert isinstance(rule.check, SurveyingRule | TableRule)
    if (applies := _applies(rule, scope, trusted)) is not None:
        scope = scope.take(np.flatnonzero(applies.true))
    with answering(rule.check):
        return Counter(rule.check.tally(scope))


def informed(rules: Iterable[NamedRule], totals: dict[str, Counter[str]]) -> list[NamedRule]:
    """The rules, with each that surveys the table given its totals."""
    told: dict[str, NamedRule] = {}
    for rule in rules:
        check = rule.check
        if isinstance(check, SurveyingRule):
            check = check.informed(totals.get(rule.name, Counter()))
        unless = [told[earlier.name] for earlier in rule.unless if earlier.name in told]
        told[rule.name] = replace(rule, check=check, unless=unless)
    return list(told.values())


def complaints(rule: NamedRule, outcome: Outcome, failed: RowScope) -> list[Complaint]:
    if outcome.complaint:
        return [outcome.complaint]
    assert isinstance(rule.check, Rule)
    with answering(rule.check):
        if not (said := list(rule.check.explain(failed))):
            raise ValueError("it failed rows without saying why")
        return said


def excused(rule: NamedRule, outcome: Outcome, keys: pa.Array, failed: RowScope) -> Outcome:
    """Accept each failed row for which every complaint has an exception of its key and value."""
    names = keys.to_pylist()
    excuses: dict[int, int] = {}
    refused = np.zeros(len(names), bool)
    for complaint in complaints(rule, outcome, failed):
        values = failed.cell_value(complaint).to_pylist()
        is_text = (
            complaint.value is None
            and complaint.column in failed.columns
            and isinstance(failed[complaint.column], Texts)
        )
        comparable = partial(_comparable, is_text=is_text)
        known = {
            (", ".join(one.key), comparable(one.value)): at for at, one in enumerate(rule.accepted)
        }
        for at in (
            range(len(names)) if complaint.rows is None else np.flatnonzero(complaint.rows).tolist()
        ):
            excuse = known.get((names[at], comparable(values[at])))
            refused[at] |= excuse is None
            excuses[at] = excuse or 0
    severities = np.where(refused, outcome.severities, np.int8(ACCEPTED))
    kept = {int(outcome.failed[at]): excuse for at, excuse in excuses.items() if not refused[at]}
    return replace(outcome, severities=severities, excuses=kept)


def _comparable(value: str | None, *, is_text: bool) -> float | str:
    """A spreadsheet may have turned 12.50 into 12.5, or its point into a comma."""
    text = (value or "").strip().removeprefix("'")
    try:
        return (
            float(text.replace(",", "."))
            if not is_text and text[-1:].isdigit() and len(text) < 16
            else text
        )
    except ValueError:
        return text


def _applies(rule: NamedRule, scope: RowScope, trusted: Mask | None) -> Truths | None:
    applies = scope.condition(rule.spec.when) if rule.spec.when else None
    if trusted is None:
        return applies
    return Truths.of(
        trusted if applies is None else applies.true,
        trusted if applies is None else trusted & applies.known,
    )


def _severities(rule: NamedRule, scope: RowScope, rows: Positions) -> NDArray[np.int8]:
    if rule.spec.severity == "warning":
        return np.full(len(rows), WARNING, np.int8)
    severities = np.full(len(rows), ERROR, np.int8)
    # "n.d." may also mean "not determined", so a failure that rests on it only warns.
    unsure = {
        name: column.take(rows).without(Note.NOT_DETECTED)
        for name in (rule.inputs if len(rows) else ())
        if isinstance(column := scope[name], Numbers) and column.notes is not None
    }
    if unsure:
        severities[~judge(rule, scope.take(rows, unsure)).false] = WARNING
    return severities
