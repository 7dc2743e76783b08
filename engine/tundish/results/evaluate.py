"""How well each detector, and their combination, finds the wrong rows of one table."""

from dataclasses import dataclass

import pandas as pd

from tundish.wording import aligned, count, listing

COMBINED = "combined"
RULES_ALONE = "rules alone"


@dataclass(frozen=True)
class EvaluateResult:
    name: str
    rows: int
    wrong: int
    truth: str
    """How it is known which rows are wrong."""
    metrics: pd.DataFrame
    """`method`, `rules` (if they ran first), `recall`, `precision`, `accuracy`, `f1`, `auc`."""
    caught: dict[str, float]
    """The share of each kind of planted error that the whole check finds."""
    notes: list[str]

    def __str__(self) -> str:
        whole = self.metrics[self.metrics["method"] == COMBINED].iloc[-1]
        ruled = bool(whole["rules"])
        table = [["", "recall", "precision", "accuracy", "F1", "AUC"]]
        for method, rules, *figures in self.metrics.itertuples(index=False):
            title = f"rules + {method}" if rules and method != RULES_ALONE else method
            table.append([title, *(f"{value:.3f}" for value in figures)])
        lines = [
            f"{self.name}: {'the rules and detectors' if ruled else 'the detectors'} find"
            f" {whole['recall']:.0%} of the wrong rows, and {whole['precision']:.0%} of their"
            f" flags are right (F1 {whole['f1']:.2f}).",
            f"Wrong: {self.wrong:,} of {count(self.rows, 'row')}, {self.truth}.",
            aligned(table),
        ]
        if self.caught:
            shares = (f"{kind} {share:.0%}" for kind, share in self.caught.items())
            lines.append(f"Found, by kind of error: {listing(shares)}.")
        return "\n".join([*lines, *self.notes])
