"""What `design` gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from tundish.results.validation import Validation
from tundish.wording import aligned, count, figure, listing


@dataclass(frozen=True)
class Candidate:
    series: str
    chance: float
    """Of meeting the whole target."""
    recipe: dict[str, Any]
    """The composition and the process settings, under the table's headers."""
    predicted: dict[str, dict[str, Any]]
    """For each target: `value`, and `low` and `high` or else `probability`."""
    nearest_row: int
    """The most similar known row, counted from 1."""
    nearest_name: str
    nearest: dict[str, Any]
    """That row's recipe and measured targets."""

    def shown(self, target: str) -> str:
        """`512 (440 to 584)`, or `good (93%)`."""
        answer = self.predicted[target]
        value, *ends = (figure(v, 3) if isinstance(v, float) else v for v in answer.values())
        sureness = f"{answer['probability']:.0%}" if "probability" in answer else " to ".join(ends)
        return f"{value} ({sureness})"

    @property
    def neighbour(self) -> str:
        return f"row {self.nearest_row}" + (f" ({self.nearest_name})" if self.nearest_name else "")


@dataclass(frozen=True)
class DesignResult:
    name: str
    want: str
    limits: list[str]
    method: str
    reachable: bool
    """If not, the candidates are those that come closest."""
    table: pd.DataFrame
    candidates: list[Candidate]
    targets: dict[str, Validation]
    notes: list[str]
    files: list[Path] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        found = count(len(self.candidates), "candidate")
        if self.reachable:
            return f"Found {found} for {self.want}."
        if self.method == "inverse":
            return (
                f"The target {self.want} is unreachable by the inverse network. Closest: {found}."
            )
        within = "this data and these limits" if self.limits else "this data"
        return f"The target {self.want} is unreachable within {within}. Closest: {found}."

    def __str__(self) -> str:
        rows: list[list[object]] = [["", "series", *self.targets, "chance", "nearest known"]]
        for number, one in enumerate(self.candidates, start=1):
            predicted = map(one.shown, self.targets)
            rows.append([number, one.series or "-", *predicted, f"{one.chance:.0%}", one.neighbour])
        models = [
            f"{target}: {found.winner}, {found.measure} {found.amount(found.error)}."
            for target, found in self.targets.items()
        ]
        lines = [self.verdict, aligned(rows), *models, *self.notes]
        return "\n".join([*lines, f"Wrote {listing(self.files)}."] if self.files else lines)
