"""How the models of one property did on rows that they had not seen."""

from dataclasses import dataclass

from tundish.contracts.detector import Matrix
from tundish.wording import figure, listing


@dataclass(frozen=True)
class Validation:
    target: str
    unit: str
    classes: list[str]
    """Empty for a number."""
    inputs: list[str]
    rows: int
    """The measured rows that were learned from."""
    by_composition: bool
    """Whether folds kept compositions together. Otherwise they kept identical rows together."""
    errors: dict[str, float]
    """For each completer, the mean absolute error or the share of wrong classes."""
    winner: str
    blind_error: float
    """The error of always answering with the median, or with the commonest class."""
    margin: float
    """Half the width of a typical interval."""
    measured: Matrix
    predicted: Matrix
    """The winner's held-out answers. A class is given by its position in `classes`."""

    @property
    def error(self) -> float:
        return self.errors[self.winner]

    @property
    def measure(self) -> str:
        return "error rate" if self.classes else "mean error"

    def amount(self, error: float) -> str:
        """An error as it reads best: `34.1 MPa`, or `5.2%` of the classes."""
        return f"{error:.1%}" if self.classes else f"{figure(error, 3)} {self.unit}".strip()

    def __str__(self) -> str:
        ranked = sorted(self.errors, key=self.errors.__getitem__)
        others = [f"{name} {self.amount(self.errors[name])}" for name in ranked[1:]]
        contest = f"won cross-validation, {self.measure}" if others else f"has {self.measure}"
        against = f" ({', '.join(others)})" if others else ""
        lines = [
            f"{self.winner} {contest} {self.amount(self.error)}{against}.",
            f"It learned from {self.rows:,} rows of {listing(self.inputs, most=8)}.",
        ]
        if self.error > 0.9 * self.blind_error:
            lines.append(f"That is hardly better than a guess ({self.amount(self.blind_error)}).")
        return "\n".join(lines)
