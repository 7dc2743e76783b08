"""Words the findings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from tundish.contracts.destination import FINDINGS
from tundish.contracts.format import Positions
from tundish.contracts.outcome import ACCEPTED, SEVERITIES, Outcome
from tundish.contracts.rule import Complaint
from tundish.contracts.sentences import Text, join, per_row
from tundish.pipeline.checking.blame import Charge, blame
from tundish.pipeline.checking.checker import Checker
from tundish.pipeline.checking.evidence import Evidence
from tundish.results.summary import Summary
from tundish.ruleset.assessing import complaints
from tundish.ruleset.phrasing import fill_in
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope

_SEVERITIES = pa.array(SEVERITIES)


def findings_of(checker: Checker, evidence: Evidence) -> pa.Table:
    """A line for each finding: by row, then in the order of the ruleset."""
    order = {rule.name: (rank, rule) for rank, rule in enumerate(checker.rules)}
    pieces, charges = [], []
    for name, outcome in evidence.failures:
        rank, rule = order[name]
        for complaint, failed in _complaints(rule, outcome, evidence.scope):
            pieces.append(((rank, ""), _rule_lines(rule, failed, complaint, evidence.scope)))
            # A complaint about just some of the failed rows is about its own column's cells.
            is_own = complaint.rows is not None and complaint.column in evidence.scope.columns
            cells = (
                [complaint.column]
                if is_own
                else [n for n in rule.inputs if n in evidence.scope.columns]
            )
            charges.append(Charge(rule, cells, failed.failed[failed.severities != ACCEPTED]))
    for remark in evidence.remarks:
        scope, said = evidence.scope.take(remark.at), remark.complaint
        severities = np.full(len(remark.at), remark.severity)
        lines = _lines(
            remark.at,
            scope,
            said,
            said.demand,
            severities,
            column=said.column,
            stage=remark.stage,
            rule=remark.rule,
        )
        pieces.append(((-1 if remark.stage == "read" else len(order), said.column), lines))
    table = pa.concat_tables(piece for _, piece in sorted(pieces, key=lambda item: item[0]))
    table = table.take(np.argsort(table["at"].to_numpy(), kind="stable"))
    at = table["at"].to_numpy()
    blamed, suggested = blame(
        checker, evidence.scope, sorted(charges, key=lambda one: order[one.rule.name][0])
    )
    about_rows = {
        "key": checker.keys(evidence.scope),
        "blame": blamed,
        "suggestion": suggested,
        "file": evidence.files,
    }
    columns = {name: values.take(at) for name, values in about_rows.items()}
    columns |= {"row": evidence.rows[at], "line": evidence.lines[at]}
    return pa.table(
        {name: columns[name] if name in columns else table[name] for name in FINDINGS.names},
        FINDINGS,
    )


def table_findings(summary: Summary) -> pa.Table:
    """The findings about no row in particular."""
    return pa.Table.from_pylist([one.model_dump() for one in summary.table_findings], FINDINGS)


def message_of(rule: NamedRule, complaint: Complaint, scope: RowScope) -> Text:
    if rule.spec.message:
        return fill_in(rule.spec.message, scope)
    fact = complaint.fact
    if fact is None:
        fact = join(scope.called(complaint.column), " is ", scope.show(complaint.column))
    if rule.spec.reason:
        return join(fact, ", but ", fill_in(rule.spec.reason, scope))
    when = f" when {scope.in_words(rule.spec.when)}" if rule.spec.when else ""
    return join(fact, ", but ", complaint.demand, when)


def _complaints(
    rule: NamedRule, outcome: Outcome, whole: RowScope
) -> Iterator[tuple[Complaint, Outcome]]:
    """Each complaint, cut down to the rows that it is about."""
    for complaint in complaints(rule, outcome, whole.take(outcome.failed)):
        if (rows := complaint.rows) is None or rows.all():
            yield complaint, outcome
            continue
        texts = {
            part: text.filter(rows)
            for part, text in vars(complaint).items()
            if isinstance(text, pa.Array)
        }
        failed = replace(outcome, failed=outcome.failed[rows], severities=outcome.severities[rows])
        yield replace(complaint, **texts), failed


def _rule_lines(
    rule: NamedRule, outcome: Outcome, complaint: Complaint, whole: RowScope
) -> pa.Table:
    scope = whole.take(outcome.failed)
    message = message_of(rule, complaint, scope)
    if outcome.excuses:
        excuses = (outcome.excuses.get(row) for row in outcome.failed.tolist())
        whys = [
            None if at is None else f" (accepted: {rule.accepted[at].reason})" for at in excuses
        ]
        message = join(message, pa.array(whys, pa.string()))
    named = {"column": scope.label(complaint.column), "stage": rule.stage, "rule": rule.name}
    return _lines(outcome.failed, scope, complaint, message, outcome.severities, **named)


def _lines(
    at: Positions,
    scope: RowScope,
    complaint: Complaint,
    message: Text,
    severities: Any,
    **named: Text,
) -> pa.Table:
    texts: Mapping[str, Text] = {
        "value": scope.cell_value(complaint),
        "severity": _SEVERITIES.take(severities),
        "message": message,
        "expected": complaint.expected,
        **named,
    }
    return pa.table({"at": at, **{name: per_row(text, len(at)) for name, text in texts.items()}})
