"""Typed columns, as rules and functions see them. In each, a row may be unknown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tundish.contracts.format import Mask, Positions

Floats = NDArray[np.float64]


class Note(IntEnum):
    """What a cell said, where its value alone does not tell."""

    NONE = 0
    UNREADABLE = 1
    BALANCE = 2
    NOT_DETECTED = 3


@dataclass(frozen=True, kw_only=True)
class _Column:
    notes: NDArray[np.int8] | None = None

    @property
    def known(self) -> Mask:
        raise NotImplementedError

    @property
    def blank(self) -> Mask:
        return ~self.known if self.notes is None else ~self.known & (self.notes == Note.NONE)

    def noted(self, note: Note) -> Mask:
        return np.zeros(len(self), bool) if self.notes is None else np.equal(self.notes, note)

    @property
    def complete(self) -> bool:
        """Whether every row has a value."""
        return bool(self.known.all())

    def __len__(self) -> int:
        return len(self.known)


@dataclass(frozen=True)
class Truths(_Column):
    """Three-valued logic: a row that is neither true nor false cannot be told."""

    true: Mask
    false: Mask

    @classmethod
    def of(cls, holds: Mask, known: Mask) -> Self:
        return cls(holds & known, ~holds & known)

    @staticmethod
    @lru_cache(maxsize=16)
    def everywhere(rows: int) -> "Truths":
        """True in every row. It is always the same object, which the engine need not count."""
        true, false = np.ones(rows, bool), np.zeros(rows, bool)
        true.flags.writeable = false.flags.writeable = False
        return Truths(true, false)

    @property
    def known(self) -> Mask:
        return self.true | self.false

    def take(self, rows: Positions) -> "Truths":
        return Truths(self.true[rows], self.false[rows], notes=_pick(self.notes, rows))

    @property
    def is_everywhere(self) -> bool:
        return self is Truths.everywhere(len(self.true))

    def __and__(self, other: "Truths") -> "Truths":
        if self.is_everywhere or other.is_everywhere:
            return other if self.is_everywhere else self
        return Truths(self.true & other.true, self.false | other.false)

    def __or__(self, other: "Truths") -> "Truths":
        return Truths(self.true | other.true, self.false & other.false)

    def __invert__(self) -> "Truths":
        return Truths(self.false, self.true)


@dataclass(frozen=True)
class Numbers(_Column):
    """Each row is an interval, because labs write `<0.01`. NaN is unknown. Dates count days."""

    low: Floats
    high: Floats
    is_date: bool = False
    size: Floats | None = None
    """After arithmetic, the size of the terms, which bounds the rounding error."""
    whole: NDArray[np.int64] | None = None
    """Integers in full, since a float cannot tell long serial numbers apart."""
    span: tuple[float, float] | None = None
    """Bounds on the whole column, if every row is a plain number. Most checks need no more."""

    @classmethod
    def of(cls, values: Floats, *, is_date: bool = False) -> Self:
        return cls(values, values, is_date)

    @property
    def exact(self) -> bool:
        return self.low is self.high

    @property
    def known(self) -> Mask:
        return Truths.everywhere(len(self)).true if self.span else ~np.isnan(self.low)

    @property
    def middle(self) -> Floats:
        """One number per row: the middle of the interval, or its only finite end."""
        if self.exact:
            return self.low
        low = np.where(np.isinf(self.low), self.high, self.low)
        return np.asarray((low + np.where(np.isinf(self.high), low, self.high)) / 2)

    @property
    def complete(self) -> bool:
        return self.span is not None or super().complete

    def map(self, rising: Callable[[Floats], Floats]) -> "Numbers":
        """Apply a function that never falls to both ends."""
        low = rising(self.low)
        return replace(
            self, low=low, high=low if self.exact else rising(self.high), whole=None, span=None
        )

    def without(self, note: Note) -> "Numbers":
        """The same, with cells of that kind unknown."""
        if self.notes is None:
            return self
        return self.map(lambda values: np.where(self.notes == note, np.nan, values))

    def take(self, rows: Positions) -> "Numbers":
        low = self.low[rows]
        high = low if self.exact else self.high[rows]
        size, whole = _pick(self.size, rows), _pick(self.whole, rows)
        return Numbers(low, high, self.is_date, size, whole, notes=_pick(self.notes, rows))

    def __len__(self) -> int:
        return len(self.low)


@dataclass(frozen=True)
class Texts(_Column):
    """Each row points at a label, so that work is done once per distinct text. -1 is unknown."""

    codes: NDArray[np.int32]
    labels: pa.Array
    """They may repeat, so equal texts need not have equal codes."""
    cased: bool = False
    """Whether letter case matters, as it does when it alone tells two allowed values apart."""

    @classmethod
    def of(cls, texts: pa.Array | Iterable[str | None]) -> Self:
        strings = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
        encoded = pc.dictionary_encode(strings)
        codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return cls(codes.to_numpy(), encoded.dictionary.cast(pa.string()))

    @property
    def known(self) -> Mask:
        return self.codes >= 0

    @property
    def strings(self) -> pa.Array:
        return self.labels.take(pa.array(self.codes, mask=~self.known))

    def spread(self, per_label: Any, unknown: Any) -> NDArray[Any]:
        """Give each row the entry of its label."""
        entries = np.asarray(per_label, dtype=np.asarray(unknown).dtype)
        return np.append(entries, unknown).take(self.codes, mode="wrap")

    def test(self, holds: Callable[[pa.Array], pa.Array]) -> Truths:
        """Apply a pyarrow predicate to every row."""
        answers = holds(self.labels).to_numpy(zero_copy_only=False)
        return Truths.of(self.spread(answers, False), self.known)

    def map(self, change: Callable[[str], str | None]) -> "Texts":
        changed = Texts.of([change(label) for label in self.labels.to_pylist()])
        return Texts(self.spread(changed.codes, np.int32(-1)), changed.labels)

    def take(self, rows: Positions) -> "Texts":
        codes, labels = self.codes[rows], self.labels
        if len(labels) > max(len(rows), 1000):
            # A few rows must not keep a whole block's identifiers alive.
            labels = labels.take(np.maximum(codes, 0))
            codes = np.where(codes < 0, -1, np.arange(len(codes))).astype(np.int32)
        return Texts(codes, labels, self.cased, notes=_pick(self.notes, rows))


Value = Numbers | Texts | Truths


class Group(dict[str, Numbers]):
    """The columns of a group that the table has, by name. There may be none."""

    def __init__(self, parts: Mapping[str, Any], rows: int) -> None:
        super().__init__(parts)
        self.rows = rows


def unknown(column_type: str, rows: int) -> Value:
    if column_type == "text":
        return Texts(np.full(rows, -1, np.int32), pa.array([], pa.string()))
    if column_type == "boolean":
        return Truths(np.zeros(rows, bool), np.zeros(rows, bool))
    return Numbers.of(np.full(rows, np.nan), is_date=column_type == "date")


def type_of(value: object) -> str:
    if isinstance(value, Numbers):
        return "date" if value.is_date else "number"
    return (
        "text" if isinstance(value, Texts) else "boolean" if isinstance(value, Truths) else "group"
    )


def concatenate(pieces: Sequence[Any]) -> Value:
    """Join columns of one type, end to end."""
    first = pieces[0]

    def joined(field: str) -> Any:
        return np.concatenate([getattr(piece, field) for piece in pieces])

    notes = None
    if any(piece.notes is not None for piece in pieces):
        each = [np.zeros(len(p), np.int8) if p.notes is None else p.notes for p in pieces]
        notes = np.concatenate(each)
    if isinstance(first, Truths):
        return Truths(joined("true"), joined("false"), notes=notes)
    if isinstance(first, Texts):
        texts = Texts.of(pa.concat_arrays([piece.strings for piece in pieces]))
        return replace(texts, cased=first.cased, notes=notes)
    low = joined("low")
    high = low if all(piece.exact for piece in pieces) else joined("high")
    size = None
    if any(piece.size is not None for piece in pieces):
        size = np.concatenate([np.abs(p.middle) if p.size is None else p.size for p in pieces])
    return Numbers(low, high, first.is_date, size, notes=notes)


def choose(conditions: list[Mask], choices: Sequence[Value]) -> Value:
    """Per row, the choice of the first condition that holds; unknown if none does."""
    rows = len(choices[0])
    which = np.select(conditions, list(range(len(choices))), len(choices))
    everything = concatenate([*choices, unknown(type_of(choices[0]), rows)])
    return everything.take(which * rows + np.arange(rows))


def _pick(values: Any, rows: Positions) -> Any:
    return None if values is None else values[rows]
