"""A fitted detection, which judges blocks of rows."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import Features
from tundish.contracts.format import ColumnType
from tundish.detection.columns import Encoding
from tundish.detection.group import Group
from tundish.detection.judgement import Judgement as Judgement
from tundish.detection.judgement import Sheet
from tundish.detection.profile import Profile
from tundish.detection.reasons import explain
from tundish.detection.record import Record
from tundish.detection.spec import Detection, Detectors
from tundish.errors import TundishError
from tundish.wording import count, listing

if TYPE_CHECKING:
    from tundish.detection.watch import Watch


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
        """What could not be modelled and why, and what is allowed for."""
        if not self.columns:
            found = listing(
                (f"{name}: {why}" for name, why in self.encoding.left_out.items()), most=4
            )
            return [f"No column of measurements can be modelled{f' ({found})' if found else ''}."]
        notes, needed = [], f"at least {self.detection.min_rows} rows with measurements"
        if self.too_small and not self.encoding.by:
            notes.append(f"The table is too small to model: detectors need {needed}.")
        elif self.too_small:
            sizes = listing((f"{name} ({size})" for name, size in self.too_small.items()), most=5)
            notes.append(f"Too small to model, as a group needs {needed}: {sizes}.")
        if drifting := self.drifting:
            notes.append(
                f"The history drifts in {listing(drifting, most=5)}, so a new row is not flagged"
                " for a moderate move in those."
            )
        return notes

    @property
    def drifting(self) -> list[str]:
        """The columns in which new rows are given room to move."""
        like = self.encoding.blank_row()
        drifts = (group.drift for group in self.groups.values() if group.drift)
        return list(dict.fromkeys(name for drift in drifts for name in drift.columns(like)))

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
        detectors = list(self.plugins[0])
        rows = self.encoding.features(frame)
        sheet = Sheet(frame.index, detectors)
        filled = np.full(len(frame), len(rows.number_names))
        if not (finite := np.isfinite(rows.numbers)).all():
            filled = finite.sum(axis=1)
            cells = frame[self.encoding.numbers].to_numpy(dtype=np.float64, na_value=np.nan)
            sheet.doubt(np.isinf(cells).any(axis=1), "a value is infinite")
        for name, members in self.encoding.split(frame).items():
            if (group := self.groups.get(name)) is None:
                sheet.doubt(members, self._unmodelled(name, trained=trained))
                sheet.unmodelled[name] = len(members)
                continue
            known = group.scaler.known
            if len(known) < len(rows.number_names):
                filled[members] = finite[members][:, known].sum(axis=1)
            sheet.doubt(members[filled[members] < min(len(known), 2)], "too many blanks")
            if len(members := members[filled[members] > 0]):
                own = rows if len(members) == len(rows) else rows[members]
                self._judge_group(group, own, members, sheet, trained=trained)
                if not trained:
                    sheet.tallies[name] = self.profile.tally(own)
        return sheet.judgement()

    def _judge_group(
        self, group: Group, rows: Features, at: NDArray[np.intp], sheet: Sheet, *, trained: bool
    ) -> None:
        detectors, combiner = self.plugins
        scores = group.score(detectors, rows, sheet.positions[at] if trained else None)
        combined = group.combine(combiner, scores)
        sheet.enter(at, combined, scores)
        if not (flagged := combined > 1).any():
            return
        rows, at, scores = rows[flagged], at[flagged], scores[flagged]
        if group.drift and not trained:
            rows = group.drift.forgive(rows)
            scores = group.score(detectors, rows, None)
            scores[np.isnan(rows.numbers).all(axis=1)] = 0
            sheet.enter(at, combined := group.combine(combiner, scores), scores)
            sheet.drifted += int(np.sum(~(flagged := combined > 1)))
            rows, at, scores = rows[flagged], at[flagged], scores[flagged]
        told = explain(group, detectors, rows, scores, trained=trained)
        sheet.reasons += [(at[row], rule, reason) for row, rule, reason in told]

    def rehearse(self) -> None:
        """Put a remembered row through each group, so that parts which do not fit fail now."""
        detectors, combiner = self.plugins
        blank = self.encoding.blank_row()
        used = {*blank.number_names, *blank.category_names, *self.encoding.by}
        if self.groups and used != set(self.columns):
            raise ValueError("its lists of columns disagree")
        if not self.profile.is_whole(blank) or self.profile.counts.keys() != self.groups.keys():
            raise ValueError("its profile does not match its columns")
        for group in self.groups.values():
            if not group.is_whole(len(blank.number_names)):
                raise ValueError("its arrays do not match its columns")
            row = replace(blank, numbers=group.witnesses[:1])
            row = group.drift.forgive(row) if group.drift else row
            group.combine(combiner, group.score(detectors, row, None))

    def _unmodelled(self, name: str, *, trained: bool) -> str:
        if not self.columns:
            return "no column can be modelled"
        if trained or name in self.too_small or not name:
            return f"too few rows{f' with {name}' if name else ''} to model"
        return f"the model has not seen rows with {name}"
