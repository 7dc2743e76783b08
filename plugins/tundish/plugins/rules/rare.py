"""A category that few rows share."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
from pydantic import Field

from tundish.contracts.rule import Complaint, Scope, Share, SurveyingRule, Word
from tundish.contracts.values import Truths


class NotRare(SurveyingRule):
    """A row's category is not rare in a table that one other category dominates."""

    name = "not_rare"

    not_rare: Word = Field(description="A column of categories.")
    share: Share = Field(0.1, description="A category is rare in up to this share of the rows.")

    def tally(self, scope: Scope) -> Mapping[str, int]:
        texts, counts = scope.texts(self.not_rare), Counter[str]()
        sizes = np.bincount(texts.codes[texts.known], minlength=len(texts.labels))
        for label, size in zip(texts.labels.to_pylist(), sizes.tolist(), strict=True):
            counts[label] += size
        return counts

    def judge(self, scope: Scope) -> Truths:
        texts, rows = scope.texts(self.not_rare), self._totals.total()
        # A lone row is rare even in a table too short for the share to reach one row.
        few = max(self.share * rows, rows >= 5)
        most = few if max(self._totals.values(), default=0) > rows / 2 else -1
        common = [self._totals[label] > most for label in texts.labels.to_pylist()]
        return Truths.of(texts.spread(common, True), texts.known)

    def explain(self, scope: Scope) -> Iterator[Complaint]:
        [(usual, rows)] = self._totals.most_common(1)
        yield Complaint(
            self.not_rare, f'{rows:,} of {self._totals.total():,} rows have "{usual}"', usual
        )

    def describe(self, scope: Scope) -> str:
        return f"{scope.called(self.not_rare)} must not be rare in the table"
