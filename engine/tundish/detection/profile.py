"""Remembers how each column was distributed in training, to notice when that has changed."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Features
from tundish.detection.record import Floats, Positions, Record
from tundish.wording import figure

BINS = 20
# A shift must be both large, and far more than chance would give a batch of that size.
_LEAST_GAP = 0.2
_CHANCE = 2.2
_LEAST_ROWS = 20


class Profile(Record):
    edges: Floats
    """Between the bins of each number column."""
    slots: list[Positions]
    """The bin of each label of each category column. The last bin holds the rare and unseen."""
    counts: dict[str, Positions]
    """Of each group's training rows: number columns and then categories, by bin, blanks last."""

    @classmethod
    def fit(cls, rows: Features, groups: Mapping[str, NDArray[np.intp]]) -> Self:
        edges = np.zeros((len(rows.number_names), BINS - 1))
        for place, column in enumerate(np.ascontiguousarray(rows.numbers.T)):
            if len(values := np.sort(column[~np.isnan(column)])):
                edges[place] = values[np.arange(1, BINS) * len(values) // BINS]
        # Where edges tie, one moves just below, so that the value they share has a bin of its own.
        tied = edges[:, :-1] == edges[:, 1:]
        edges[:, :-1][tied] = np.nextafter(edges[:, :-1][tied], -np.inf)
        slots = []
        for codes, labels in zip(rows.categories.T, rows.labels, strict=True):
            commonest = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(labels)))
            slots.append(np.argsort(commonest).clip(max=BINS - 1))
        empty = cls(edges=edges, slots=slots, counts={})
        counts = {name: empty.tally(rows[members]) for name, members in groups.items()}
        return cls(edges=edges, slots=slots, counts=counts)

    def is_whole(self, like: Features) -> bool:
        """Whether its arrays have the shapes that these columns call for."""
        shape = len(like.number_names) + len(like.labels), BINS + 1
        return (
            self.edges.shape == (len(like.number_names), BINS - 1)
            and all(counts.shape == shape for counts in self.counts.values())
            and [sorted(slots.tolist()) for slots in self.slots]
            == [[min(slot, BINS - 1) for slot in range(len(known))] for known in like.labels]
        )

    def tally(self, rows: Features) -> NDArray[np.intp]:
        """How many of each column's values fall in each bin."""
        ordered = np.array(rows.numbers.T, order="C")
        ordered.sort(axis=1)
        # Blanks sort last, so they are what lies beyond an edge at infinity.
        ends = np.zeros((len(ordered), BINS + 1), dtype=np.intp)
        for below, edges, column in zip(ends, self.edges, ordered, strict=True):
            below[1:] = column.searchsorted(np.append(edges, np.inf), side="right")
        labels = [
            np.bincount(np.append(slots, [BINS - 1, BINS])[codes], minlength=BINS + 1)
            for slots, codes in zip(self.slots, rows.categories.T, strict=True)
        ]
        return np.vstack([np.diff(ends, append=len(rows)), *labels])

    def shifts(self, tallies: Mapping[str, NDArray[np.intp]], like: Features) -> dict[str, str]:
        """A sentence for each column that has shifted, given the mix of groups in the batch."""
        if not tallies:
            return {}
        now = np.array(list(tallies.values()))
        then = np.array([self.counts[name] for name in tallies])
        by_value = _compare(now[..., :BINS], then[..., :BINS])
        by_filling = _compare(*(np.add.reduceat(each, [0, BINS], axis=2) for each in (now, then)))
        changes = {}
        for place, name in enumerate(like.number_names + like.category_names):
            seen, expected, least = (part[place] for part in by_value)
            gap, change = self._widest_gap(place, seen, expected, like)
            if gap > least:
                changes[name] = change
            (_, blank), (_, usual), least = (part[place] for part in by_filling)
            if blank - usual > least:
                changes[name] = f"{blank:.0%} of its cells are blank, against {usual:.0%}"
        return {
            name: f"{name} has shifted: {change} when the model was fitted"
            for name, change in changes.items()
        }

    def _widest_gap(
        self, place: int, now: Floats, then: Floats, like: Features
    ) -> tuple[float, str]:
        if place < len(self.edges):
            now, then = now.cumsum()[:-1], then.cumsum()[:-1]
            at = int(np.abs(now - then).argmax())
            edge = self.edges[place, at]
            exact = float(figure(edge, 15)) <= edge
            side = "at most" if exact else "below"
            if now[at] < then[at]:
                now, then, side = 1 - now, 1 - then, "above" if exact else "at least"
            what = f"{side} {like.amount(place, edge if abs(edge) > 1e-300 else 0, 6)}"
        else:
            at = int(np.abs(now - then).argmax())
            place -= len(self.edges)
            what = "rare or new"
            if at < BINS - 1 and at < len(self.slots[place]):
                what = like.labels[place][self.slots[place].tolist().index(at)]
        change = f"{abs(now[at]):.0%} of its values are {what}, against {abs(then[at]):.0%}"
        return abs(now[at] - then[at]), change


def _compare(now: Positions, then: Positions) -> tuple[Floats, Floats, Floats]:
    """From counts by group, column and bin: the shares seen and expected, and a telling gap."""
    history = then.sum(axis=2, keepdims=True)
    now = now * (history > 0)
    expected = (then / history.clip(1) * now.sum(axis=2, keepdims=True)).sum(axis=0)
    sizes = now.sum(axis=(0, 2)).clip(1)
    chance = _CHANCE * np.sqrt(1 / sizes + 1 / then.sum(axis=(0, 2)).clip(1))
    least = np.where(sizes < _LEAST_ROWS, np.inf, chance.clip(_LEAST_GAP))
    return now.sum(axis=0) / sizes[:, None], expected / sizes[:, None], least
