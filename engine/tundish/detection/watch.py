"""Gathers the verdicts on a table's blocks into one summary."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.detection.columns import labelled
from tundish.detection.judgement import Judgement
from tundish.results.detection import DetectionSummary, Event
from tundish.wording import count

if TYPE_CHECKING:
    from tundish.detection.model import Model

_EVENT_ROWS = 5
_STALE_SHARE = 0.1
_STALE_ROWS = 20
_MOST_NEW_LABELS = 100


class Watch:
    """Takes the blocks in table order."""

    def __init__(self, model: "Model", *, trained: bool) -> None:
        self._model, self._trained = model, trained
        self._rows = self._flagged = self._drifted = 0
        self._not_scored: Counter[str] = Counter()
        self._votes = Counter(dict.fromkeys(model.plugins[0], 0))
        self._agreement: Counter[str] = Counter()
        self._events: dict[str, Event] = {}
        self._unseen: Counter[str] = Counter()
        self._new_labels: Counter[tuple[str, str]] = Counter()
        self._tallies: dict[str, NDArray[np.intp]] = {}

    def add(self, frame: pd.DataFrame, judgement: Judgement) -> None:
        self._rows += len(frame)
        self._flagged += int(judgement.scores["flagged"].sum())
        self._drifted += judgement.drifted
        self._not_scored.update(judgement.scores["reason"].value_counts().to_dict())
        votes, names = judgement.votes.to_numpy(), judgement.votes.columns
        patterns, sizes = np.unique(votes[votes.any(axis=1)], axis=0, return_counts=True)
        for pattern, size in zip(patterns, sizes.tolist(), strict=True):
            self._votes.update(dict.fromkeys(names[pattern], size))
            self._agreement[" + ".join(names[pattern])] += size
        for column, positions in judgement.findings.groupby("column").groups.items():
            rows = np.unique(positions) + 1
            earlier = self._events.get(column)
            self._events[column] = Event(
                column=column,
                rows=len(rows) + (earlier.rows if earlier else 0),
                first_row=earlier.first_row if earlier else int(rows[0]),
                last_row=int(rows[-1]),
            )
        for name, tally in judgement.tallies.items():
            self._tallies[name] = self._tallies.get(name, 0) + tally
        for name, size in judgement.unmodelled.items():
            if name and not self._trained and name not in self._model.too_small:
                self._unseen[name] += size
        if not self._trained:
            self._note_new_labels(frame)

    def _note_new_labels(self, frame: pd.DataFrame) -> None:
        for name, known in self._model.encoding.labels.items():
            codes, labels = labelled(frame[name])
            for label, size in zip(labels, np.bincount(codes[codes >= 0]).tolist(), strict=True):
                has_room = (
                    len(self._new_labels) < _MOST_NEW_LABELS or (name, label) in self._new_labels
                )
                if has_room and label not in known:
                    self._new_labels[name, label] += size

    def conclude(self) -> DetectionSummary:
        model, encoding = self._model, self._model.encoding
        shifts = model.profile.shifts(self._tallies, encoding.blank_row())
        unseen = dict(sorted(self._unseen.items()))
        strangers = [
            f"The model has not seen rows with {name}, so {count(size, 'row')} went unscored"
            for name, size in unseen.items()
        ]
        strangers += [
            f'{name} is "{label}" in {count(size, "row")}, a value that the model has not seen'
            for (name, label), size in sorted(self._new_labels.items())
        ]
        events = (event for event in self._events.values() if event.rows >= _EVENT_ROWS)
        return DetectionSummary(
            columns=encoding.numbers,
            categories=list(encoding.labels),
            by=encoding.by,
            left_out=encoding.left_out,
            scored=self._rows - self._not_scored.total(),
            flagged=self._flagged,
            drifted=self._drifted,
            not_scored=self._not_scored.total(),
            why_not_scored=_commonest_first(self._not_scored),
            detectors=dict(self._votes),
            agreement=_commonest_first(self._agreement),
            events=sorted(events, key=lambda event: (-event.rows, event.column)),
            too_small=model.too_small,
            unseen=unseen,
            shifted=list(shifts),
            warnings=[*strangers, *shifts.values()],
            refit_due=self._why_refit(len(shifts)),
        )

    def _why_refit(self, shifted: int) -> str | None:
        if self._trained:
            return None
        usual, columns = self._model.flagged_share, len(self._model.columns)
        scored = self._rows - self._not_scored.total()
        if (unusual := self._flagged + self._drifted) >= max(
            _STALE_ROWS, scored * max(_STALE_SHARE, 2 * usual)
        ):
            return f"{unusual / scored:.0%} of the rows are unusual, against {usual:.1%} before"
        if self._unseen.total() >= max(_STALE_ROWS, self._rows * _STALE_SHARE):
            return f"{self._unseen.total() / self._rows:.0%} of the rows belong to new groups"
        if shifted > columns / 2:
            return f"{shifted} of {count(columns, 'column')} shifted"
        return None


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
