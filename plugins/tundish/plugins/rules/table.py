"""Checks on the table as a whole. They reject no row."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pydantic import Field

from tundish.contracts.rule import Complaint, Scope, Share, TableRule, Words
from tundish.wording import count, listing


class RowCount(TableRule):
    """The table has so many rows, or so many for which `when` holds."""

    name = "rows"
    keys = ("min_rows", "max_rows")

    min_rows: int = Field(0, ge=0, description="The fewest rows.")
    max_rows: int | None = Field(None, ge=0, description="The most rows.")

    def tally(self, scope: Scope) -> Mapping[str, int]:
        return {"rows": scope.rows}

    def conclude(self, totals: Counter[str], scope: Scope) -> Iterator[Complaint]:
        rows = totals["rows"]
        if rows < self.min_rows or (self.max_rows is not None and rows > self.max_rows):
            fact = f"The table has {count(rows, 'row')}"
            yield Complaint("", f"must have {self._span}", self._span, fact=fact, value=str(rows))

    def describe(self, scope: Scope) -> str:
        return f"the table must have {self._span} rows"

    @property
    def _span(self) -> str:
        if self.max_rows is None:
            return f"at least {self.min_rows:,}"
        return f"{self.min_rows:,} to {self.max_rows:,}"


class BlankShare(TableRule):
    """No more than a share of a column's cells are blank."""

    name = "max_blank"

    column: Words = Field(min_length=1, description="A column, a list of them, or a group.")
    max_blank: Share = Field(description="Such as 0.05 or 5%.")

    def tally(self, scope: Scope) -> Mapping[str, int]:
        blanks = {name: int(scope[name].blank.sum()) for name in scope.expand(self.column)}
        return {"": scope.rows, **blanks}

    def conclude(self, totals: Counter[str], scope: Scope) -> Iterator[Complaint]:
        for name in scope.expand(self.column):
            if totals[name] > self.max_blank * totals[""] * (1 + 1e-12):
                share = f"{100 * totals[name] / totals['']:.3g}%"
                fact = f"{scope.called(name)} is blank in {share} of the rows"
                yield Complaint(name, f"{self._most} may be", self._most, fact=fact, value=share)

    def describe(self, scope: Scope) -> str:
        return f"{self._most} of {listing(map(scope.called, self.column))} may be blank"

    @property
    def _most(self) -> str:
        return f"at most {100 * self.max_blank:g}%"
