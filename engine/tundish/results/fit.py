"""The result of fitting a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tundish.wording import count, listing

if TYPE_CHECKING:
    from tundish.detection.model import Model
    from tundish.results.tuning import Tuning

_GROUPS_SHOWN = 5


@dataclass(frozen=True)
class FitResult:
    model: "Model"
    path: Path
    table: str
    rows: int
    notes: Sequence[str]
    tuning: "Tuning | None" = None
    """How it did on labelled rows, if there were any."""

    def __str__(self) -> str:
        detectors = listing(self.model.plugins[0])
        lines = [
            f"Fitted {detectors} to {count(self.rows, 'row')} of {self.table}.",
            f"Columns: {listing(self.model.columns)}.",
        ]
        tuning = [str(self.tuning)] if self.tuning else []
        return "\n".join([*lines, *self._learned(), *self.notes, *tuning, f"Wrote {self.path}."])

    def _learned(self) -> Iterator[str]:
        """What each detector found, if it has something to say."""
        for title, group in islice(self.model.groups.items(), _GROUPS_SHOWN):
            for name, detector in self.model.plugins[0].items():
                if summary := detector.summary(group.trained[name].state):
                    who = f"{name}, {title}" if title else name
                    yield f"{who}: {summary}"
