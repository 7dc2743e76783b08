"""Gathers what report.html shows, and writes it."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.destination import Destination
from tundish.contracts.format import Source, flat_names
from tundish.contracts.outcome import CheckedBlock
from tundish.plugins.reports.charts import Ranking
from tundish.plugins.reports.check.distributions import Distributions
from tundish.plugins.reports.check.excerpt import Finding, FirstFindings, FirstRows
from tundish.plugins.reports.check.text import shortened
from tundish.plugins.reports.page import write_page
from tundish.results.check import CheckResult
from tundish.results.summary import Summary

_MOST_FINDINGS = 1000
_MOST_CELLS = 200_000
_FINDINGS_BYTES = 1_500_000
_ROWS_BYTES = 1_500_000
_LONGEST_TEXT = 400
_LONGEST_CELL = 80
_AGREEMENTS_SHOWN = 12
_MOST_REMARKS = 5


class PageWriter(Destination):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._distributions = Distributions()
        self._cells: list[tuple[list[int], list[pa.Array]]] = []
        self._votes: dict[int, list[str]] = {}

    def begin(self, source: Source) -> None:
        self._names = flat_names(source.headers)
        most = min(_MOST_FINDINGS, _MOST_CELLS // max(len(self._names), 1))
        self._findings, self._rows = FirstFindings(most), FirstRows(most)

    def rows(self, checked: CheckedBlock) -> None:
        picked = self._rows.pick(checked)
        self._distributions.add(checked, picked)
        if not len(picked):
            return
        cells = checked.block.written(picked, range(len(self._names)))
        self._cells.append(((picked + checked.start + 1).tolist(), cells))
        if checked.judgement is not None:
            votes = checked.judgement.votes
            votes = votes[votes.index.isin(picked + checked.start)]
            for row, cast in zip(votes.index, votes.to_numpy(bool), strict=True):
                self._votes[row + 1] = votes.columns.to_numpy()[cast].tolist()

    def findings(self, findings: pa.Table) -> None:
        if findings["row"].null_count:
            findings = findings.filter(pc.is_valid(findings["row"]))
        self._findings.add(findings)

    def finish(self, result: CheckResult) -> None:
        summary = result.summary
        by_rule = {rule: _worth_listing(found) for rule, found in self._findings.by_rule().items()}
        # The rules take turns, so that a cut leaves each of them some findings.
        in_turns = filter(None, chain.from_iterable(zip_longest(*by_rule.values())))
        findings = list(_within(map(self._entry, in_turns), _FINDINGS_BYTES, len(by_rule)))
        cells = self._cells_of(dict.fromkeys(finding["row"] for finding in findings))
        flagged, others = self._distributions.charts(summary, chain(*by_rule.values()))
        rules = sorted(summary.rules.items(), key=lambda one: (-one[1].errors, -one[1].failed))
        write_page(
            "check.html",
            self._path,
            summary=summary,
            name=Path(summary.input).name or summary.input,
            broken=[one for one in rules if one[1].failed],
            quiet=[one for one in rules if not one[1].failed],
            total=self._findings.totals.total(),
            data={
                "findings": findings,
                "totals": self._findings.totals,
                "columns": [shortened(name, _LONGEST_CELL) for name in self._names],
                "rows": dict(_within(cells, _ROWS_BYTES)),
            },
            agreement=_agreement(summary),
            flagged=flagged,
            others=others,
            distributions=self._distributions,
        )

    def _entry(self, finding: Finding) -> Finding:
        entry = {
            name: shortened(part, _LONGEST_TEXT) if isinstance(part, str) else part
            for name, part in finding.items()
            if part and name != "stage"
        }
        if finding["stage"] == "detect":
            entry["votes"] = self._votes.get(finding["row"], [])
        return entry

    def _cells_of(self, rows: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
        known: dict[int, tuple[str | None, ...]] = {}
        for numbers, columns in self._cells:
            cells = zip(*(column.to_pylist() for column in columns), strict=True)
            known.update(zip(numbers, cells, strict=False))
        for row in filter(known.__contains__, rows):
            yield row, [shortened(cell or "", _LONGEST_CELL) for cell in known[row]]


def _worth_listing(findings: list[Finding]) -> list[Finding]:
    """A column of notes with line breaks warns on every row, which would bury the rest."""
    is_remark = all(
        (one["stage"], one["severity"]) == ("read", "warning") and not one["column"]
        for one in findings
    )
    return findings[:_MOST_REMARKS] if is_remark else findings


def _within(items: Iterable[Any], room: int, at_least: int = 0) -> Iterator[Any]:
    """The first items, while they fit in `room` bytes of the page."""
    for taken, item in enumerate(items):
        text = json.dumps(item)
        # In a page, each of these characters becomes an escape of six.
        room -= len(text) + 5 * sum(map(text.count, "<>&'"))
        if room < 0 and taken >= at_least:
            return
        yield item


def _agreement(summary: Summary) -> Ranking | None:
    if not summary.detection or not summary.detection.agreement:
        return None
    ranked = sorted(summary.detection.agreement.items(), key=lambda one: -one[1])
    names, rows = zip(*ranked[:_AGREEMENTS_SHOWN], strict=True)
    return Ranking("Which detectors agreed: rows picked by exactly these", names, rows)
