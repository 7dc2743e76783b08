"""What `complete` gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

import pandas as pd

from tundish.results.validation import Validation
from tundish.wording import count, listing

_NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class Comparison:
    """One model's error on measured rows, trained without the filled rows and with them."""

    model: str
    folds: int
    without: float
    with_filled: float
    noise: float
    """A change smaller than this could come from the way the folds were dealt."""

    @property
    def effect(self) -> str:
        change = self.with_filled - self.without
        if abs(change) <= max(self.noise, _NEGLIGIBLE * self.without):
            return "no clear change"
        return "helped" if change < 0 else "hurt"


@dataclass(frozen=True)
class Transfer:
    """The test of whether filled rows help other models."""

    comparisons: list[Comparison]
    rows: int
    """The measured rows that took part."""
    repeats: int

    @property
    def verdict(self) -> str:
        """Whether filling helped other models, in one sentence."""
        said, unmoved = [], dict.fromkeys(one.model for one in self.comparisons)
        for effect in ("helped", "hurt"):
            if models := dict.fromkeys(c.model for c in self.comparisons if c.effect == effect):
                said.append(f"{effect} {listing(models)}")
                unmoved = {model: None for model in unmoved if model not in models}
        rest = f"made no clear change to {listing(unmoved, 'or')}"
        if not said:
            return f"Filling did not help: it {rest}."
        return f"Filling {' but '.join(said)}" + (f", and {rest}." if unmoved else ".")


@dataclass(frozen=True)
class Filling:
    """What became of one target's blank cells."""

    validation: Validation
    filled: int
    left: dict[str, int]
    """The cells that stay blank, counted by reason."""
    transfer: Transfer | None

    @property
    def blank(self) -> int:
        return self.filled + sum(self.left.values())

    @property
    def tally(self) -> str:
        reasons = listing(f"{cells:,} {why}" for why, cells in self.left.items() if cells)
        told = f"{self.filled:,} of {count(self.blank, 'blank cell')} filled."
        return f"{told} Left blank: {reasons}." if reasons else told

    @property
    def verdict(self) -> str:
        return self.transfer.verdict if self.transfer else "Whether filling helps was not tested."


@dataclass(frozen=True)
class CompleteResult:
    name: str
    table: pd.DataFrame
    targets: dict[str, Filling]
    notes: list[str]
    files: list[Path] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        filled = sum(filling.filled for filling in self.targets.values())
        blank = sum(filling.blank for filling in self.targets.values())
        return f"Filled {filled:,} of {count(blank, 'blank cell')} in {self.name}."

    def __str__(self) -> str:
        lines = [self.verdict]
        for target, filling in self.targets.items():
            details = f"{filling.validation}\n{filling.verdict}"
            lines += [f"{target}: {filling.tally}", indent(details, "  ")]
        lines += self.notes
        return "\n".join([*lines, f"Wrote {listing(self.files)}."] if self.files else lines)
