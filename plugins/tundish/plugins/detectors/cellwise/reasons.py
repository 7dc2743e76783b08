"""Puts a blamed cell into words."""

import math
from dataclasses import dataclass

import numpy as np

from tundish.contracts.detector import Features, Reason, State
from tundish.plugins.detectors.cellwise.blame import NOBODY, culprits
from tundish.plugins.detectors.cellwise.forest import deal
from tundish.plugins.detectors.cellwise.hearing import Hearing, hear
from tundish.plugins.detectors.cellwise.slips import likely_slip
from tundish.plugins.detectors.cellwise.trees import Cells
from tundish.wording import figure


def reasons(state: State, rows: Features, cells: Cells) -> list[list[Reason]]:
    """For each row, the cell most likely to be wrong, and at times a second."""
    folds = deal(cells)
    hearing = hear(state, cells, folds)
    teller = _Teller(rows, hearing, state["scales"], state["stuck"])
    names, oddness = rows.number_names + rows.category_names, hearing.oddness
    foreign = (hearing.foreignness > state["row_limit"]) & (oddness.max(axis=0) <= 1)

    def tell(row: int, first: int, second: int, rival: int) -> list[Reason]:
        if not oddness[first, row]:
            return []
        told = [teller.reason(row, first, ", and other cells are unusual too" * bool(foreign[row]))]
        if second != NOBODY:
            told.append(teller.reason(row, second, f" (unless {names[first]} is wrong)" * rival))
        return told

    blamed = np.column_stack(culprits(state, cells, folds, hearing)).tolist()
    return [tell(row, *columns) for row, columns in enumerate(blamed)]


@dataclass(frozen=True)
class _Teller:
    rows: Features
    hearing: Hearing
    scales: State
    stuck: list[list[float]]
    """By number column."""

    def reason(self, row: int, column: int, aside: str) -> Reason:
        is_number = column < len(self.rows.number_names)
        return (self._of_number if is_number else self._of_label)(row, column, aside)

    def _of_number(self, row: int, column: int, aside: str) -> Reason:
        """`Mg is 4.5, but similar rows have 0.35 to 0.5; a slipped decimal point?`"""
        name, value = self.rows.number_names[column], float(self.rows.numbers[row, column])
        low, middle, high = self._range(row, column)
        usual = expected = self.rows.amount(column, high)
        if low < high:
            usual = f"{figure(low)} to {usual}"
            expected = f"{figure(middle)} ({usual})"
        stated = f"{name} is {self.rows.amount(column, value)}"
        if low <= value <= high:
            return Reason(name, f"{stated}, which is rare in such a row{aside}", expected)
        source = (
            "the other columns imply" if self.hearing.implied[column, row] else "similar rows have"
        )
        slip = likely_slip(value, low, high, f"{name} {self.rows.units.get(name, '')}")
        if not slip and value in self.stuck[column]:
            slip = "a sensor code or a stuck reading"
        question = f"; {slip}?" if slip else ""
        return Reason(name, f"{stated}, but {source} {usual}{aside}{question}", expected)

    def _of_label(self, row: int, column: int, aside: str) -> Reason:
        place = column - len(self.rows.number_names)
        name, labels = self.rows.category_names[place], self.rows.labels[place]
        found = labels[self.rows.categories[row, place]]
        usual = labels[int(self.hearing.expected[column, row])]
        return Reason(name, f'{name} is "{found}", but similar rows have "{usual}"{aside}', usual)

    def _range(self, row: int, column: int) -> list[float]:
        centre, step = float(self.scales["centre"][column]), float(self.scales["step"][column])
        bounds = self.hearing.low, self.hearing.expected, self.hearing.high
        values = [centre + step * float(bound[column, row]) for bound in bounds]
        # Digits much finer than the range, or than the column's spread, would be noise.
        places = 1 - math.floor(math.log10(min(max(values[2] - values[0], step / 50), step)))
        return [round(value, places) for value in values]
