"""Words the findings."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from tundish.contracts.destination import FINDINGS
from tundish.contracts.format import Positions
from tundish.contracts.outcome import SEVERITIES, Outcome
from tundish.contracts.rule import Complaint
from tundish.contracts.sentences import Text, join, per_row
from tundish.pipeline.checking.blame import blame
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
    pieces = []
    for name, outcome in evidence.failures:
        rank, rule = order[name]
        pieces += [((rank, ""), piece) for piece in _rule_lines(rule, outcome, evidence.scope)]
    for remark in evidence.remarks:
        scope, said = evidence.scope.take(remark.at), remark.complaint
        severities = np.full(len(remark.at), remark.severity)
        lines = _lines(
            remark.at, scope, said, said.demand, severities, stage=remark.stage, rule=remark.rule
        )
        pieces.append(((-1 if remark.stage == "read" else len(order), said.column), lines))
    table = pa.concat_tables(piece for _, piece in sorted(pieces, key=lambda item: item[0]))
    table = table.take(np.argsort(table["at"].to_numpy(), kind="stable"))
    at = table["at"].to_numpy()
    blamed, suggested = blame(checker, evidence)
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


def _rule_lines(rule: NamedRule, outcome: Outcome, whole: RowScope) -> Iterator[pa.Table]:
    scope = whole.take(outcome.failed)
    for complaint in complaints(rule, outcome, scope):
        message = message_of(rule, complaint, scope)
        if outcome.excuses:
            excuses = (outcome.excuses.get(row) for row in outcome.failed.tolist())
            whys = [
                None if at is None else f" (accepted: {rule.accepted[at].reason})" for at in excuses
            ]
            message = join(message, pa.array(whys, pa.string()))
        lines = _lines(
            outcome.failed,
            scope,
            complaint,
            message,
            outcome.severities,
            stage=rule.stage,
            rule=rule.name,
        )
        yield lines if complaint.rows is None else lines.filter(complaint.rows)


def _lines(
    at: Positions,
    scope: RowScope,
    complaint: Complaint,
    message: Text,
    severities: Any,
    **named: Text,
) -> pa.Table:
    texts: Mapping[str, Text] = {
        "column": scope.label(complaint.column),
        "value": scope.cell_value(complaint),
        "severity": _SEVERITIES.take(severities),
        "message": message,
        "expected": complaint.expected,
        **named,
    }
    return pa.table({"at": at, **{name: per_row(text, len(at)) for name, text in texts.items()}})
