"""Where the outcome of a check goes, as it is being worked out."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import Source
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.report import Report

if TYPE_CHECKING:
    from tundish.results.check import CheckResult

FINDINGS = pa.schema(
    [("row", pa.int64()), ("line", pa.int64())]
    + [
        (name, pa.string())
        for name in (
            *("column", "value", "stage", "rule", "severity", "message", "expected"),
            *("key", "blame", "suggestion", "file"),
        )
    ]
)
"""A finding about the whole table has no row or line, and comes last."""


def findings_frame(findings: pa.Table) -> pd.DataFrame:
    """With `row` and `line` still whole numbers where some are blank."""
    return findings.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


class Destination:
    """Used in a `with` block, which starts before the data is opened.

    What it was given must become visible only if that block ends well.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        return None

    def begin(self, source: Source) -> None:
        """The table is open."""

    def rows(self, checked: CheckedBlock) -> None:
        """The next block, with its final verdicts."""

    def findings(self, findings: pa.Table) -> None:
        """The next findings, in row order. They trail the blocks that they are about."""

    def finish(self, result: "CheckResult") -> None:
        """Every row and finding has been given."""


class CheckReport(Report["CheckResult"]):
    """A report that watches a check as it runs, so that it never needs the whole table."""

    job = "check"

    always: ClassVar[bool] = False
    """Whether every check with `--out` writes it, or only one that asks with `--report`."""

    @abstractmethod
    def watch(self, path: Path) -> Destination:
        """Gather what the report needs, and write `path` in `finish`."""

    def write(self, result: "CheckResult", path: Path) -> None:
        result.replay(self.watch(path))
