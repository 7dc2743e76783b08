"""What `mine` found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tundish.wording import aligned, count, listing

_SHOWN = 10


@dataclass(frozen=True)
class Profile:
    """A rule's class along one of its quantities, among the rows that meet its other conditions."""

    quantity: str
    rows: Sequence[int]
    hits: Sequence[int]
    inside: Sequence[bool]
    """Whether the rule covers each bin or category."""
    edges: Sequence[float] = ()
    """Of the bins. The outer ones also hold all that lies beyond them."""
    cuts: Sequence[float] = ()
    categories: Sequence[str] = ()


@dataclass(frozen=True)
class MinedRule:
    """A rule and its figures, all from the real rows."""

    name: str
    when: str
    """An expression in the ruleset language."""
    words: str
    then: str
    is_failure: bool
    matches: int
    hits: int
    """The matching rows that are of its class."""
    support: float
    """The share of its class that it matches."""
    lift: float
    profiles: Sequence[Profile] = field(default=(), repr=False)

    @property
    def confidence(self) -> float:
        return self.hits / self.matches

    @property
    def percent(self) -> str:
        """The confidence, which reads as 100% only if it is."""
        return f"{min(self.confidence, 0.99) if self.hits < self.matches else 1:.0%}"


@dataclass(frozen=True)
class Trial:
    """How one rule base did on real rows that it had not seen."""

    balancer: str
    rules: Mapping[str, int]
    """Per class."""
    rows: int
    accuracy: float
    true_positive_rate: float
    f1: float
    """This and the true-positive rate are means over the failure classes in those rows."""

    def __str__(self) -> str:
        accuracy = f"accuracy {self.accuracy:.3f}"
        if math.isnan(self.f1):
            return f"{accuracy}, but none of them is a failure"
        return f"{accuracy}, true-positive rate {self.true_positive_rate:.3f}, F1 {self.f1:.3f}"


@dataclass(frozen=True)
class MineResult:
    table: str
    label: str
    classes: Mapping[str, int]
    """The real rows of each class, largest first."""
    failures: Sequence[str]
    rules: Sequence[MinedRule]
    """The failure rules first, and those that explain most before the others."""
    explained: int
    """The failures that at least one rule for their class matches."""
    settings: Mapping[str, object]
    advice: str = ""
    """What to change, if no failure rule was found."""
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    predictions: pd.DataFrame | None = field(default=None, repr=False)
    test: Trial | None = None
    comparison: Sequence[Trial] = ()
    files: Sequence[Path] = ()

    @property
    def failure_rules(self) -> list[MinedRule]:
        return [rule for rule in self.rules if rule.is_failure]

    @property
    def failed(self) -> int:
        return sum(self.classes[label] for label in self.failures)

    @property
    def frame(self) -> pd.DataFrame:
        """The rules as rules.csv holds them."""
        columns = ["when", "then", "support", "confidence", "lift", "matches", "hits", "name"]
        return pd.DataFrame({c: [getattr(rule, c) for rule in self.rules] for c in columns})

    @property
    def verdict(self) -> str:
        failures = f"{count(self.failed, 'row')} where {self.label} is"
        failures += f" {listing(self.failures, 'or')}"
        if not (found := len(self.failure_rules)):
            return f"No rules found for the {failures}."
        verb = "explains" if found == 1 else "explain"
        return f"{count(found, 'rule')} {verb} {self.explained:,} of the {failures}."

    def __str__(self) -> str:
        lines = [self.verdict, self.advice, self._best_rules()]
        if self.test:
            lines.append(f"On {count(self.test.rows, 'test row')}: {self.test}.")
        lines.append(self._comparison())
        lines += [f"Warning: {warning}" for warning in self.warnings]
        lines += self.notes
        if self.files:
            lines.append(f"Wrote {listing(f.name for f in self.files)} to {self.files[0].parent}.")
        return "\n".join(filter(None, lines))

    def _best_rules(self) -> str:
        if not (rules := self.failure_rules):
            return ""
        rows = [(r.then, r.percent.rjust(5), r.hits, r.matches, r.words) for r in rules[:_SHOWN]]
        more = f"\n  and {len(rules) - _SHOWN} more" * (len(rules) > _SHOWN)
        return aligned([("class", "share", "rows", "out of", "when"), *rows]) + more

    def _comparison(self) -> str:
        if not self.comparison:
            return ""
        heading = ("balancer", *(f"rules for {c}" for c in self.classes), "accuracy", "TPR", "F1")
        rows = [
            (t.balancer, *t.rules.values(), *(f"{x:.3f}" for x in figures))
            for t in self.comparison
            for figures in [(t.accuracy, t.true_positive_rate, t.f1)]
        ]
        return f"On {count(self.comparison[0].rows, 'held-out row')}:\n{aligned([heading, *rows])}"
