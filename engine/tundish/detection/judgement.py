"""The verdicts on one block of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, Reason, Scores


@dataclass(frozen=True)
class Judgement:
    """Each of its tables is indexed like the block."""

    scores: pd.DataFrame
    """`score`, `flagged`, a column per detector, and the `reason` if a row was not scored."""
    findings: pd.DataFrame
    """`column`, `rule`, `message` and `expected`: one or two lines for each flagged row."""
    votes: pd.DataFrame
    """Whether each detector, on its own, flags the row."""
    drifted: int
    """The rows that are unusual only in ways that drift explains."""
    unmodelled: dict[str, int]
    """The rows of each group that has no model."""
    tallies: dict[str, NDArray[np.intp]]
    """How each group's values are distributed, if the rows are new."""


class Sheet:
    """Collects the verdicts group by group. Rows are given by their place in the block."""

    def __init__(self, index: pd.Index, detectors: list[str]) -> None:
        self.positions = index.to_numpy()
        self.reasons: list[tuple[int, str, Reason]] = []
        self.unmodelled: dict[str, int] = {}
        self.tallies: dict[str, NDArray[np.intp]] = {}
        self.drifted = 0
        self._index, self._detectors = index, detectors
        self._scores = np.full((1 + len(detectors), len(index)), np.nan)
        self._doubts: dict[str, int] = {}
        self._doubted = np.full(len(index), -1)

    def enter(self, rows: NDArray[np.intp], combined: Scores, scores: Matrix) -> None:
        for line, values in zip(self._scores, [combined, *scores.T], strict=True):
            line[rows] = values

    def doubt(self, rows: NDArray[Any], why: str) -> None:
        """These rows will show as not scored, unless they are flagged all the same."""
        earlier = self._doubted[rows]
        code = self._doubts.setdefault(why, len(self._doubts))
        self._doubted[rows] = np.where(earlier < 0, code, earlier)

    def judgement(self) -> Judgement:
        # What little a row holds can show that it is wrong, but never that it is right.
        flagged = self._scores[0] > 1
        self._doubted[flagged] = -1
        unscored = self._doubted >= 0
        self._scores[:, unscored] = np.nan
        scores = {
            "score": self._scores[0],
            "flagged": pd.arrays.IntegerArray(flagged.astype(np.int8), unscored),
            **dict(zip(self._detectors, self._scores[1:], strict=True)),
            "reason": pd.array(list(self._doubts), "str").take(self._doubted, allow_fill=True),
        }
        lines = sorted(self.reasons, key=lambda line: line[0])
        findings = pd.DataFrame(
            [(told.column, rule, told.message, told.expected) for _, rule, told in lines],
            index=self._index[[line[0] for line in lines]],
            columns=["column", "rule", "message", "expected"],
            dtype="str",
        )
        return Judgement(
            pd.DataFrame(scores, index=self._index, copy=False),
            findings,
            pd.DataFrame(self._scores[1:].T > 1, index=self._index, columns=self._detectors),
            self.drifted,
            self.unmodelled,
            self.tallies,
        )
