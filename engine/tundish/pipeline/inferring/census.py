"""What one pass over the whole table counts, where a sample would not do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.values import Note, Numbers, Texts, Value
from tundish.table.conventions import GUESSED_BLANKS
from tundish.table.dates import DAY_AND_MONTH
from tundish.table.reader import Binding
from tundish.table.roles import Role
from tundish.wording import figure

MOST_VALUES = 50
_MOST_REPEATS = 0.02
_GLANCE = 1000


@dataclass
class Census:
    """One column, over every row."""

    binding: Binding
    header: str
    rows: int = 0
    blanks: int = 0
    unreadable: int = 0
    has_balance: bool = False
    needs_date_order: bool = False
    is_whole: bool = True
    blank_spellings: set[str] = field(default_factory=set)
    values: Counter[str] | None = field(default_factory=Counter)
    """None once there are too many to list."""
    keys: list[pa.Array] | None = field(default_factory=list)
    """Its cells, for as long as they might name the rows."""

    @property
    def filled(self) -> int:
        return self.rows - self.blanks

    def is_mixed(self, role: Role) -> bool:
        """Whether its words are too many to be slips, as among grades that are mostly numbers."""
        return self.unreadable > self.filled * (0.1 if role is Role.MEASUREMENT else 0.03)

    def repeats(self) -> int | None:
        """The cells that repeat an earlier one, or None if they are too many for a key."""
        if not self.keys:
            return None
        cells = pa.chunked_array(self.keys)
        if pa.types.is_floating(cells.type):
            repeats = int(np.sum(np.diff(np.sort(cells.to_numpy())) == 0))
        else:
            repeats = len(cells) - len(pc.unique(cells))
        return repeats if repeats <= _MOST_REPEATS * len(cells) else None

    def add(self, column: Value, checked: CheckedBlock) -> None:
        self.rows += checked.rows
        if not column.complete:
            self._count_gaps(column, checked)
        if self.binding.reading.type == "date" and not self.needs_date_order:
            glance = np.flatnonzero(column.known)[:_GLANCE]
            [cells] = checked.block.written(glance, [self.binding.position])
            self.needs_date_order = bool(pc.match_substring_regex(cells, DAY_AND_MONTH).true_count)
        if isinstance(column, Texts):
            self._count_cells(column.strings.drop_null())
        elif isinstance(column, Numbers) and not column.is_date and self.is_whole:
            numbers = column.middle if column.complete else column.middle[column.known]
            self.is_whole = column.exact and bool((numbers == np.rint(numbers)).all())
            self._count_cells(pa.array(numbers))
        else:
            self.values = self.keys = None
        if not self.is_whole:
            self.values = self.keys = None

    def _count_gaps(self, column: Value, checked: CheckedBlock) -> None:
        blank = np.flatnonzero(column.blank)
        self.blanks += len(blank)
        self.unreadable += int(column.noted(Note.UNREADABLE).sum())
        self.has_balance |= bool(column.noted(Note.BALANCE).any())
        if len(blank) and not isinstance(column, Texts):
            [cells] = checked.block.written(blank, [self.binding.position])
            spellings = {str(cell).strip() for cell in pc.unique(cells).drop_null().to_pylist()}
            self.blank_spellings |= spellings & set(GUESSED_BLANKS)

    def _count_cells(self, cells: pa.Array) -> None:
        if self.keys is not None:
            glance = cells[:_GLANCE]
            self.keys.append(cells)
            if len(pc.unique(glance)) < 0.9 * len(glance):
                self.keys = None
        if self.values is None:
            return
        counted = pc.value_counts(cells)
        for one in counted[: MOST_VALUES + 1].to_pylist():
            value = one["values"]
            self.values[value if isinstance(value, str) else figure(value, 15)] += one["counts"]
        if len(self.values) > MOST_VALUES:
            self.values = None


def counting(blocks: Iterable[CheckedBlock], columns: dict[str, Census]) -> Iterator[CheckedBlock]:
    """Pass the blocks on, counting each as it goes by."""
    for checked in blocks:
        for name, census in columns.items():
            census.add(checked.scope[name], checked)
        yield checked
