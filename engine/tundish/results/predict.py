"""What `predict` gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

import pandas as pd

from tundish.results.validation import Validation
from tundish.wording import count, listing


@dataclass(frozen=True)
class Prediction:
    validation: Validation
    answers: pd.DataFrame
    """A line per row: `value`, `low` and `high` or `probability`, `outside` and `measured`."""
    error: float | None
    """On the new rows that came with a measured value, if any did."""

    @property
    def outside(self) -> list[int]:
        """The rows far outside the training data, counted from 1."""
        return [row + 1 for row in self.answers.index[self.answers["outside"]]]

    @property
    def remarks(self) -> list[str]:
        said = []
        if self.error is not None:
            said.append(
                f"Kept the measured value in {count(int(self.answers['measured'].count()), 'row')}."
                f" Predictions for them: {self.validation.measure}"
                f" {self.validation.amount(self.error)}."
            )
        if self.outside:
            said.append(
                f"Far outside the training data, so not to be trusted:"
                f" {'rows' if self.outside[1:] else 'row'} {listing(self.outside)}."
            )
        return said


@dataclass(frozen=True)
class PredictResult:
    name: str
    train: str
    table: pd.DataFrame
    targets: dict[str, Prediction]
    notes: list[str]
    files: list[Path] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return (
            f"Predicted {listing(self.targets)} for {count(len(self.table), 'row')} of {self.name}."
        )

    def __str__(self) -> str:
        lines = [self.verdict]
        for target, prediction in self.targets.items():
            details = "\n".join([str(prediction.validation), *prediction.remarks])
            lines.append(f"{target}: {indent(details, '  ').lstrip()}")
        lines += self.notes
        return "\n".join([*lines, f"Wrote {listing(self.files)}."] if self.files else lines)
