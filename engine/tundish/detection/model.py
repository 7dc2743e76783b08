"""A fitted detection, which judges blocks of rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tundish.contracts.combiner import Combiner
from tundish.contracts.format import ColumnType
from tundish.detection.columns import Encoding
from tundish.detection.group import Group
from tundish.detection.profile import Profile
from tundish.detection.reasons import explain
from tundish.detection.record import Record
from tundish.detection.spec import Detection, Detectors
from tundish.errors import TundishError
from tundish.wording import count, listing

if TYPE_CHECKING:
    from tundish.detection.watch import Watch


@dataclass(frozen=True)
class Judgement:
    """The verdicts on one block. Each table is indexed like that block."""

    scores: pd.DataFrame
    """`score`, `flagged`, a column per detector, and the `reason` if a row was not scored."""
    findings: pd.DataFrame
    """`column`, `rule`, `message` and `expected`: one or two lines for each flagged row."""
    votes: pd.DataFrame
    """Whether each detector, on its own, flags the row."""
    tallies: dict[str, tuple[int, np.typing.NDArray[np.intp] | None]]
    """Each group's rows and, for new rows of a known group, how many fall in each bin."""


class Model(Record):
    detection: Detection
    """With every option of its plugins spelled out, so that later defaults cannot change it."""
    seed: int
    encoding: Encoding
    groups: dict[str, Group]
    """By the names that `Encoding.split` gives."""
    too_small: dict[str, int]
    profile: Profile
    flagged_share: float
    """Of the training rows."""

    @cached_property
    def plugins(self) -> tuple[Detectors, Combiner]:
        return self.detection.plugins()

    @property
    def columns(self) -> dict[str, ColumnType]:
        """What a table must have to be judged."""
        return self.encoding.types

    @property
    def notes(self) -> list[str]:
        """What could not be modelled, and why."""
        if not self.columns:
            found = listing(f"{name}: {why}" for name, why in self.encoding.left_out.items())
            return [f"No column of measurements can be modelled{f' ({found})' if found else ''}."]
        if not self.too_small:
            return []
        needed = f"at least {self.detection.min_rows} rows with measurements"
        if not self.encoding.by:
            return [f"The table is too small to model: detectors need {needed}."]
        sizes = listing((f"{name} ({size})" for name, size in self.too_small.items()), most=5)
        return [f"Too small to model, as a group needs {needed}: {sizes}."]

    def watch(self, *, trained: bool) -> "Watch":
        from tundish.detection.watch import Watch

        return Watch(self, trained=trained)

    def judge(self, frame: pd.DataFrame, *, trained: bool) -> Judgement:
        """Judge each row on its own. With `trained`, the index is its place in the fitted table."""
        if missing := [name for name in self.columns if name not in frame]:
            raise TundishError(
                f"The table lacks {count(len(missing), 'column')} that the model needs:"
                f" {listing(missing)}."
            )
        detectors, combiner = self.plugins
        rows = self.encoding.features(frame)
        values = np.full((len(frame), 1 + len(detectors)), np.nan)
        why_not = np.full(len(frame), None)
        lines: list[tuple[int, str, str, str, str]] = []
        tallies: dict[str, tuple[int, np.typing.NDArray[np.intp] | None]] = {}
        infinite = np.isinf(frame[self.encoding.numbers].to_numpy(dtype=np.float64)).any(axis=1)
        present = ~np.isnan(rows.numbers)
        for name, members in self.encoding.split(frame).items():
            if (group := self.groups.get(name)) is None:
                why_not[members] = self._unmodelled(name, trained=trained)
                tallies[name] = len(members), None
                continue
            tallies[name] = len(members), None if trained else self.profile.tally(rows[members])
            filled = present[members][:, group.scaler.known].sum(axis=1)
            why_not[members[filled < min(len(group.scaler.known), 2)]] = "too many blanks"
            why_not[members[infinite[members]]] = "a value is infinite"
            members = members[filled > 0]
            if not len(members):
                continue
            positions = frame.index.to_numpy()[members] if trained else None
            scores = group.score(detectors, rows[members], positions)
            combined = group.combine(combiner, scores)
            values[members] = np.column_stack([combined, scores])
            flagged = members[combined > 1]
            told = explain(group, detectors, rows[flagged], scores[combined > 1], trained=trained)
            lines += [(flagged[at], r.column, rule, r.message, r.expected) for at, rule, r in told]
        # What little a row holds can show that it is wrong, but never that it is right.
        why_not[values[:, 0] > 1] = None
        values[pd.notna(why_not)] = np.nan
        return _judgement(frame.index, list(detectors), values, why_not, lines, tallies)

    def rehearse(self) -> None:
        """Put a remembered row through each group, so that parts which do not fit fail now."""
        detectors, combiner = self.plugins
        blank = self.encoding.blank_row()
        for name, group in self.groups.items():
            row = replace(blank, numbers=group.witnesses[:1])
            scores = group.score(detectors, row, None)
            group.combine(combiner, scores)
            self.profile.shifts({name: self.profile.tally(row)}, row)

    def _unmodelled(self, name: str, *, trained: bool) -> str:
        if not self.columns:
            return "no column can be modelled"
        if trained or name in self.too_small or not name:
            return f"too few rows{f' with {name}' if name else ''} to model"
        return f"the model has not seen {name}"


def _judgement(
    index: pd.Index,
    detectors: list[str],
    values: np.typing.NDArray[np.float64],
    why_not: np.typing.NDArray[np.object_],
    lines: list[tuple[int, str, str, str, str]],
    tallies: dict[str, tuple[int, np.typing.NDArray[np.intp] | None]],
) -> Judgement:
    scores = pd.DataFrame(values, index=index, columns=["score", *detectors])
    flagged = pd.arrays.IntegerArray((values[:, 0] > 1).astype(np.int8), np.isnan(values[:, 0]))
    scores.insert(1, "flagged", flagged)
    scores["reason"] = pd.array(why_not, dtype="str")
    lines.sort(key=lambda line: line[0])
    findings = pd.DataFrame(
        [line[1:] for line in lines],
        index=index[[line[0] for line in lines]],
        columns=["column", "rule", "message", "expected"],
        dtype="str",
    )
    votes = pd.DataFrame(values[:, 1:] > 1, index=index, columns=detectors)
    return Judgement(scores, findings, votes, tallies)
