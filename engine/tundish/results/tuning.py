"""How a model did on labelled rows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tundish.wording import aligned, count, listing


@dataclass(frozen=True)
class Tuning:
    trials: int
    options: dict[str, dict[str, Any]]
    """What the search chose for each detector. Empty if nothing beat the options as they were."""
    folds: pd.DataFrame
    """A line for each part of the rows that was kept from the search. A fault is a positive."""

    @property
    def metrics(self) -> pd.DataFrame:
        """A line for each measure, with its `mean` and `spread` (standard deviation)."""
        return pd.DataFrame({"mean": self.folds.mean(), "spread": self.folds.std()})

    def __str__(self) -> str:
        chosen = listing(
            f"{key} = {value:g} for {name}" if len(self.options) > 1 else f"{key} = {value:g}"
            for name, options in self.options.items()
            for key, value in options.items()
        )
        lines = []
        if self.trials > 1:
            lines.append(f"Best of {count(self.trials, 'trial')}: {chosen or 'the defaults'}.")
        unseen = "the search" if self.trials > 1 else "the model"
        lines.append(f"On rows that {unseen} did not see, over {len(self.folds)} folds:")
        rows = [[name, f"{mean:.3f} ± {sd:.3f}"] for name, mean, sd in self.metrics.itertuples()]
        return "\n".join([*lines, aligned(rows)])
