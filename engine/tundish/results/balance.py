"""What `balance` made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tundish.wording import aligned, count, listing


@dataclass(frozen=True)
class ClassCounts:
    before: int
    kept: int
    made: int

    @property
    def after(self) -> int:
        return self.kept + self.made


@dataclass(frozen=True)
class BalanceResult:
    table: pd.DataFrame = field(repr=False)
    """The real rows that stay, in their order, then the new ones, with a column `synthetic`."""
    label: str
    balancer: str
    classes: Mapping[str, ClassCounts]
    notes: Sequence[str] = ()
    files: Sequence[Path] = ()

    def __str__(self) -> str:
        made = sum(counts.made for counts in self.classes.values())
        rows = [(name, c.before, c.kept, c.made, c.after) for name, c in self.classes.items()]
        lines = [
            f"Balanced by {self.balancer}: {count(len(self.table), 'row')}, {made:,} of them new.",
            aligned([(self.label, "before", "kept", "new", "after"), *rows]),
            *self.notes,
        ]
        return "\n".join([*lines, f"Wrote {listing(self.files)}."] if self.files else lines)
