"""What `summary.json` holds."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from tundish.results.detection import DetectionSummary
from tundish.wording import count


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class RuleCounts(_Part):
    """The first four add up to the rows."""

    passed: int
    failed: int
    skipped: int = 0
    """Its `when` is false."""
    unchecked: int = 0
    """An input is blank or unreadable."""
    errors: int
    """Of those that failed, the ones that it rejects."""
    accepted: int = 0
    """Of those that failed, the known exceptions."""
    severity: str
    stage: str
    description: str
    bounds: dict[str, list[float]] = {}
    """The constant limits that it puts on every row of each column."""


class TableFinding(_Part):
    """A finding about no row in particular."""

    stage: str
    rule: str
    severity: str
    message: str
    column: str | None = None
    value: str | None = None
    expected: str | None = None


class Summary(_Part):
    ok: bool
    rows: int
    passed: int
    rejected: int
    rules: dict[str, RuleCounts]
    table_findings: list[TableFinding]
    detection: DetectionSummary | None
    unmatched_headers: list[str]
    idle_rules: list[str]
    """The rules that judged no row."""
    notes: list[str]
    files: list[str] = []
    input: str
    layout: dict[str, Any]
    conventions: dict[str, Any]
    ruleset: dict[str, str] | None
    model: str | None
    strict: bool
    ignored: list[str]
    seed: int
    versions: dict[str, str]

    @property
    def verdict(self) -> str:
        word = "passed" if self.ok else "FAILED"
        rows = f"{count(self.rows, 'row')}, {self.passed:,} passed, {self.rejected:,} rejected"
        allowed = " (within the allowance)" if self.ok and self.rejected else ""
        return f"{self.input} {word}: {rows}{allowed}."
