"""The result of monitoring a process."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tundish.contracts.detector import BaseDetector, Features, State
from tundish.contracts.format import Positions
from tundish.results.summary import Summary
from tundish.wording import count, listing


@dataclass(frozen=True)
class Alarm:
    """A row that needs attention: it is unusual, breaks a rule, or cannot be judged."""

    row: int
    line: int
    stage: str
    """`detect` for a true alarm, or else `rule`, `read` or `unscored`."""
    columns: list[str]
    """Those that drove it."""
    messages: list[str]

    def __str__(self) -> str:
        place = {
            "detect": f"ALARM row {self.row}",
            "rule": f"RULE row {self.row}",
            "read": f"BAD LINE {self.line} (row {self.row})",
            "unscored": f"NOT SCORED row {self.row}",
        }
        text = f"{place[self.stage]}: {'; '.join(self.messages)}"
        # A cell's control characters must not reach the terminal.
        return "".join(char if char.isprintable() else " " for char in text)


@dataclass(frozen=True)
class Evidence:
    """One fitted detector and the latest rows, for a report to draw."""

    title: str
    detector: BaseDetector[Any]
    state: State
    rows: Features
    row_numbers: Positions


@dataclass(frozen=True, repr=False)
class MonitorResult:
    summary: Summary
    alarms: int
    first_alarm: int | None
    bad_lines: int
    """Rows that could not be read, or that a rule rejected."""
    drivers: dict[str, int]
    """How many alarms name each column, the most first."""
    scores: pd.DataFrame
    """The lines of scores.csv. Of standard input, only the latest are kept."""
    findings: pd.DataFrame
    """The lines of findings.csv. Of standard input, only the latest are kept."""
    ewma: float | None = None
    evidence: list[Evidence] = field(default_factory=list)
    out: str | None = None

    @property
    def ok(self) -> bool:
        return self.summary.ok

    @property
    def verdict(self) -> str:
        summary = self.summary
        rows = f"{count(summary.rows, 'row')} of {summary.input}"
        bad = f" {self.bad_lines:,} could not be read or broke a rule." * bool(self.bad_lines)
        if not self.alarms:
            return f"No alarm in {rows}.{bad}"
        share = f"{100 * self.alarms / summary.rows:.3g}%"
        return (
            f"{count(self.alarms, 'alarm')} in {rows} ({share}),"
            f" the first at row {self.first_alarm:,}.{bad}"
        )

    @property
    def remarks(self) -> list[str]:
        summary, lines = self.summary, []
        if summary.detection and summary.detection.not_scored:
            whys = (f"{rows:,} ({why})" for why, rows in summary.detection.why_not_scored.items())
            lines.append(f"Not scored: {listing(whys, most=3)}.")
        found = [finding.message.rstrip(".") + "." for finding in summary.table_findings]
        lines += found[:3] + [f"... and {len(found) - 3:,} more like these."] * (len(found) > 3)
        return [*lines, *summary.notes]

    def __str__(self) -> str:
        lines = [self.verdict]
        if self.drivers:
            named = (f"{name} ({alarms:,})" for name, alarms in self.drivers.items())
            lines.append(f"Columns behind the alarms: {listing(named, most=5)}.")
        lines += self.remarks
        if self.summary.files:
            lines.append(f"Wrote {listing(self.summary.files)} to {self.out}.")
        return "\n".join(lines)

    __repr__ = __str__
