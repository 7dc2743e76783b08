"""A key appears once."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pydantic import Field

from tundish.contracts.format import Positions
from tundish.contracts.rule import Complaint, Memory, OrderedRule, Scope, Words
from tundish.contracts.sentences import join
from tundish.contracts.values import Note, Truths
from tundish.plugins.rules.keys import SeenKeys, keys_of
from tundish.wording import listing


class Unique(OrderedRule):
    """No two rows have the same values in these columns. The first passes; later ones name it."""

    name = "unique"

    unique: Words = Field(min_length=1, description="A column, or a list of them.")

    def start(self) -> Memory:
        return _Earlier(self.unique)

    def describe(self, scope: Scope) -> str:
        return f"no two rows may have the same {listing(map(scope.called, self.unique))}"


class _Earlier(Memory):
    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._seen = names, SeenKeys()

    def judge(self, scope: Scope, row_numbers: Positions) -> tuple[Truths, Complaint]:
        columns = [scope[name] for name in self._names]
        keys, judged = keys_of(columns), Truths.everywhere(scope.rows).true
        if not all(column.complete for column in columns):
            judged = np.any([column.known for column in columns], axis=0)
            judged &= ~np.any([column.noted(Note.UNREADABLE) for column in columns], axis=0)
            keys, row_numbers = keys[:, judged], row_numbers[judged]
        firsts = self._seen.first_rows(keys, row_numbers)
        repeats = np.zeros(scope.rows, bool)
        repeats[judged] = firsts != row_numbers
        first = pa.array(firsts[firsts != row_numbers]).cast(pa.string())
        same = "it" if len(columns) == 1 else f"the same {listing(map(scope.called, self._names))}"
        demand = join("row ", first, f" already has {same}")
        return Truths.of(~repeats, judged), Complaint(self._names[0], demand, "no repeat")
