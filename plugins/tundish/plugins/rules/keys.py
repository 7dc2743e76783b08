"""Remembers the keys of a long table in 16 to 24 bytes each.

One column of numbers is its own key. Anything else is hashed to 128 bits, for which a chance
collision is out of reach at any size of table.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tundish.contracts.format import Positions
from tundish.contracts.values import Numbers, Texts, Value

Keys = NDArray[np.uint64]
"""One or two lanes, each with an entry per row."""

_LANES = np.array([[0x9E3779B97F4A7C15], [0xC2B2AE3D27D4EB4F]], np.uint64)
_LONGEST_RUN = 4_000_000


def keys_of(columns: Sequence[Value]) -> Keys:
    lanes = [_lanes(column) for column in columns]
    if len(lanes) == 1:
        return lanes[0]
    keys = np.zeros((2, len(columns[0])), np.uint64)
    for column, lane in zip(columns, lanes, strict=True):
        keys = _mixed(_mixed(keys + _LANES + column.known) ^ (lane * column.known))
    return keys


@dataclass(frozen=True)
class _Run:
    """Distinct keys in order of their first lane, and the row where each first appeared."""

    keys: Keys
    rows: Positions


class SeenKeys:
    """Sorted runs that merge as they grow, so that each key is moved only a few times."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._counted: list[tuple[int, int, int]] = []
        """The first key, first row and length of each stretch that so far only counts up by one."""

    def first_rows(self, keys: Keys, rows: Positions) -> Positions:
        """For each key, the first row that had it, which is its own row if it is new."""
        if not len(rows):
            return rows
        rising = bool((keys[0, 1:] > keys[0, :-1]).all())
        if rising and self._counts_on(keys, rows):
            return rows
        self._spell_out_counts()
        if rising and all(keys[0, 0] > run.keys[0, -1] for run in self._runs):
            # Serial numbers, the usual key, need no sorting and no search.
            self._keep(_Run(keys.copy(), rows), merge=len(self._runs) > 1000)
            return rows
        order = np.argsort(keys[0])
        keys, rows = keys[:, order], rows[order]
        if ((keys[0, 1:] == keys[0, :-1]) & (keys[-1, 1:] != keys[-1, :-1])).any():
            keys, rows, order = (
                keys[:, (exact := np.lexsort(keys[::-1]))],
                rows[exact],
                order[exact],
            )
        starts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
        distinct, firsts = keys[:, starts], np.minimum.reduceat(rows, starts)
        is_new = np.ones(len(starts), bool)
        for run in self._runs:
            found, earlier = _search(run, distinct)
            firsts[found], is_new[found] = earlier, False
        if is_new.any():
            self._keep(_Run(distinct[:, is_new], firsts[is_new]), merge=True)
        answer = np.empty_like(rows)
        answer[order] = np.repeat(firsts, np.diff(starts, append=len(rows)))
        return answer

    def _counts_on(self, keys: Keys, rows: Positions) -> bool:
        """A shot counter, the commonest key, needs no memory for each row."""
        first, length = int(keys[0, 0]), len(rows)
        unbroken = int(keys[0, -1]) - first == rows[-1] - rows[0] == length - 1
        follows = not self._counted or first >= self._counted[-1][0] + self._counted[-1][2]
        if counts_on := bool(len(keys) == 1 and not self._runs and unbroken and follows):
            self._counted.append((first, int(rows[0]), length))
        return counts_on

    def _spell_out_counts(self) -> None:
        for first, row, length in self._counted:
            steps = np.arange(length)
            self._keep(
                _Run(steps.astype(np.uint64)[None] + np.uint64(first), steps + row), merge=True
            )
        self._counted = []

    def _keep(self, run: _Run, *, merge: bool) -> None:
        while (
            merge
            and self._runs
            and len(self._runs[-1].rows) <= min(2 * len(run.rows), _LONGEST_RUN)
        ):
            last = self._runs.pop()
            keys, rows = np.hstack([last.keys, run.keys]), np.r_[last.rows, run.rows]
            order = np.argsort(keys[0], kind="stable")
            run = _Run(keys.take(order, axis=1), rows[order])
        self._runs.append(run)


def _search(run: _Run, keys: Keys) -> tuple[Positions, Positions]:
    """Which of some sorted keys a run has, and their rows in it."""
    asked = np.arange(
        np.searchsorted(keys[0], run.keys[0, 0]), np.searchsorted(keys[0], run.keys[0, -1], "right")
    )
    at = np.searchsorted(run.keys[0], keys[0, asked])
    found, rows = [asked[:0]], [asked[:0]]
    while len(asked):
        tied = run.keys[0, at] == keys[0, asked]
        same = tied & (run.keys[-1, at] == keys[-1, asked])
        found.append(asked[same])
        rows.append(run.rows[at[same]])
        onward = tied & ~same & (at + 1 < len(run.rows))
        asked, at = asked[onward], at[onward] + 1
    return np.concatenate(found), np.concatenate(rows)


def _lanes(column: Value) -> Keys:
    if isinstance(column, Texts):
        return np.c_[_hashed(column.labels), _LANES].take(column.codes, axis=1, mode="wrap")  # type: ignore[no-any-return]
    if not isinstance(column, Numbers):
        return column.true.astype(np.uint64)[None]
    exact = column.whole if column.whole is not None else column.middle + 0.0
    return np.ascontiguousarray(exact).view(np.uint64)[None]


def _hashed(texts: pa.Array) -> Keys:
    """Eight bytes at a time, straight from Arrow's buffer."""
    if not len(texts):
        return np.zeros((2, 0), np.uint64)
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, texts.offset * 4)
    padded = bytes(texts.buffers()[2] or b"") + bytes(8)
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, left = offsets[:-1].astype(np.int64), np.diff(offsets).astype(np.int64)
    hashes = _mixed(left.astype(np.uint64) + _LANES)
    active = np.arange(len(texts))
    while len(active):
        spare_bits = (8 * (8 - np.clip(left, 1, 8))).astype(np.uint64)
        hashes[:, active] = _mixed(hashes[:, active] ^ (words[starts] << spare_bits))
        longer = left > 8
        active, starts, left = active[longer], starts[longer] + 8, left[longer] - 8
    return hashes


def _mixed(values: Keys) -> Keys:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
