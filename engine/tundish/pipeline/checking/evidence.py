"""Keeps just the rows that have findings, so that many blocks can be worded in one go."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from tundish.contracts.format import Positions
from tundish.contracts.outcome import ERROR, WARNING, CheckedBlock, Outcome
from tundish.contracts.rule import Complaint
from tundish.contracts.sentences import spell
from tundish.contracts.values import concatenate
from tundish.pipeline.checking.checker import Checker
from tundish.pipeline.checking.scoring import Scorer
from tundish.ruleset.frames import value_of
from tundish.ruleset.scope import RowScope

BATCH_ROWS = 16_000


@dataclass(frozen=True)
class Remark:
    """Findings that come with their own wording: from reading a row, or from a detector."""

    at: Positions
    stage: str
    rule: Any
    severity: int
    complaint: Complaint


@dataclass(frozen=True)
class Evidence:
    rows: Positions
    lines: Positions
    files: pa.Array
    scope: RowScope
    failures: Sequence[tuple[str, Outcome]]
    """By rule, with positions that count within the evidence."""
    remarks: Sequence[Remark]


def gather(checker: Checker, scorer: Scorer | None, checked: CheckedBlock) -> Evidence | None:
    failures = [(name, one) for name, one in checked.outcomes.items() if len(one.failed)]
    remarks = [*_flaws(checked, checker.strict), *(_flags(checked, scorer) if scorer else ())]
    if not failures and not remarks:
        return None
    involved = np.zeros(checked.rows, bool)
    for positions in (*(one.failed for _, one in failures), *(remark.at for remark in remarks)):
        involved[positions] = True
    at = np.flatnonzero(involved)
    inputs = {rule.name: rule.inputs for rule in checker.rules}
    names = [column for name, _ in failures for column in inputs[name]]
    scope = checker.as_written(checked, at, names)
    return Evidence(
        at + checked.start + 1,
        checked.lines(at),
        pa.repeat(pa.scalar(checked.block.file, pa.string()), len(at)),
        RowScope(scope.vocabulary, len(at), dict(scope.columns), scope.written),
        [(name, _renumbered(one, np.searchsorted(at, one.failed))) for name, one in failures],
        [replace(remark, at=np.searchsorted(at, remark.at)) for remark in remarks],
    )


def in_batches(pieces: Iterable[Evidence | None]) -> Iterator[Evidence]:
    waiting: list[Evidence] = []
    for piece in filter(None, pieces):
        waiting.append(piece)
        if sum(len(one.rows) for one in waiting) >= BATCH_ROWS:
            yield _merged(waiting)
            waiting = []
    if waiting:
        yield _merged(waiting)


def _flaws(checked: CheckedBlock, strict: bool) -> Iterator[Remark]:
    kinds = defaultdict(list)
    for flaw in checked.block.flaws:
        kinds[flaw.rule, flaw.severity].append(flaw)
    for (rule, severity), flaws in kinds.items():
        at = np.array([flaw.position for flaw in flaws])
        messages = [
            flaw.message.replace("{line}", str(line)).replace(
                "{last_line}", str(line + flaw.extra_lines)
            )
            for flaw, line in zip(flaws, checked.lines(at), strict=True)
        ]
        level = ERROR if severity == "error" or strict else WARNING
        yield Remark(at, "read", rule, level, Complaint("", pa.array(messages)))


def _flags(checked: CheckedBlock, scorer: Scorer) -> Iterator[Remark]:
    """Detectors know the model's names, so these remarks bring their own headers and cells."""
    findings, reader = checked.judgement.findings, scorer.reader
    for column, lines in findings.groupby("column", sort=False):
        rule, message, expected = (
            pa.array(lines[part].tolist(), pa.string()) for part in ("rule", "message", "expected")
        )
        at = lines.index.to_numpy() - checked.start
        if column in reader.bindings:
            [value] = checked.block.written(at, [reader.bindings[column].position])
        else:
            value = spell(value_of(checked.features.loc[lines.index, column]))  # type: ignore[union-attr]
        header = reader.vocabulary.labels.get(column, column)
        complaint = Complaint(header, message, expected, value=value.cast(pa.string()))
        yield Remark(at, "detect", rule, ERROR if scorer.rejects else WARNING, complaint)


def _renumbered(outcome: Outcome, failed: Positions) -> Outcome:
    places = np.searchsorted(outcome.failed, list(outcome.excuses))
    excuses = dict(zip(failed[places].tolist(), outcome.excuses.values(), strict=True))
    return replace(outcome, failed=failed, excuses=excuses)


def _merged(pieces: list[Evidence]) -> Evidence:
    if len(pieces) == 1:
        return pieces[0]
    starts = np.cumsum([0, *(len(piece.rows) for piece in pieces)])
    scopes = [piece.scope for piece in pieces]
    columns = {name: concatenate([scope[name] for scope in scopes]) for name in scopes[0].columns}
    written = {
        name: pa.concat_arrays([s.written.get(name, pa.nulls(s.rows, pa.string())) for s in scopes])
        for name in {name for scope in scopes for name in scope.written}
    }
    by_rule, failures, remarks = defaultdict(list), [], []
    for piece, start in zip(pieces, starts, strict=False):
        remarks += [replace(remark, at=remark.at + start) for remark in piece.remarks]
        for name, outcome in piece.failures:
            moved = _renumbered(outcome, outcome.failed + start)
            if outcome.complaint:
                failures.append((name, moved))
            else:
                by_rule[name].append(moved)
    for name, outcomes in by_rule.items():
        failed = np.concatenate([one.failed for one in outcomes])
        severities = np.concatenate([one.severities for one in outcomes])
        excuses = {row: excuse for one in outcomes for row, excuse in one.excuses.items()}
        failures.append((name, Outcome(failed, severities, excuses=excuses)))
    return Evidence(
        np.concatenate([piece.rows for piece in pieces]),
        np.concatenate([piece.lines for piece in pieces]),
        pa.concat_arrays([piece.files for piece in pieces]),
        RowScope(scopes[0].vocabulary, int(starts[-1]), columns, written),
        failures,
        remarks,
    )
