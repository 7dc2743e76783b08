"""The result of fitting a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tundish.wording import count, listing

if TYPE_CHECKING:
    from tundish.detection.model import Model


@dataclass(frozen=True)
class FitResult:
    model: "Model"
    path: Path
    table: str
    rows: int
    notes: Sequence[str]

    def __str__(self) -> str:
        detectors = listing(self.model.plugins[0])
        lines = [
            f"Fitted {detectors} to {count(self.rows, 'row')} of {self.table}.",
            f"Columns: {listing(self.model.columns)}.",
        ]
        return "\n".join([*lines, *self.notes, f"Wrote {self.path}."])
