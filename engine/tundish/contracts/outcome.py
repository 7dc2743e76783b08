"""What became of a block of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.format import Block, Mask, Positions
from tundish.contracts.rule import Complaint

if TYPE_CHECKING:
    import pandas as pd

ERROR, WARNING, ACCEPTED = range(3)
SEVERITIES = ("error", "warning", "accepted")


@dataclass(frozen=True)
class Outcome:
    """One rule on one block. The rows that are not listed or counted passed."""

    failed: Positions
    severities: NDArray[np.int8]
    """For each failed row, its place in SEVERITIES."""
    skipped: int = 0
    unchecked: int = 0
    complaint: Complaint | None = None
    """From a rule that can only explain itself as it goes."""
    excuses: Mapping[int, int] = field(default_factory=dict)
    """For each accepted row, which of the rule's exceptions covers it."""

    @property
    def errors(self) -> Positions:
        return self.failed.compress(self.severities == ERROR)


@dataclass
class CheckedBlock:
    """A block on its way through a check. Each step fills in its part."""

    block: Block
    scope: Any
    """The typed columns, as a `Scope`."""
    trusted: Mask | None
    """The rows whose cells line up with the header, or None if all do."""
    rejected: Mask
    outcomes: dict[str, Outcome]
    start: int = 0
    """The rows before this block."""
    lines_before: int = 0
    features: "pd.DataFrame | None" = None
    """The rows that detectors may see, indexed by their positions in the table."""
    judgement: Any = None
    """The detectors' verdicts on those rows, if detectors ran."""
    scores: "pd.DataFrame | None" = None
    """A line for every row, as in scores.csv."""

    @property
    def rows(self) -> int:
        return self.block.rows

    def lines(self, positions: Positions) -> Positions:
        """Each row's line or sheet row in its file."""
        return self.block.lines(positions) + self.lines_before
