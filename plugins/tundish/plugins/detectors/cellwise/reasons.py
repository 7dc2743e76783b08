"""Puts a blamed cell into words."""

import math

import numpy as np

from tundish.contracts.detector import Features, Reason, State
from tundish.plugins.detectors.cellwise.blame import NOBODY, culprits
from tundish.plugins.detectors.cellwise.forest import deal
from tundish.plugins.detectors.cellwise.hearing import hear
from tundish.plugins.detectors.cellwise.slips import number_reason
from tundish.plugins.detectors.cellwise.trees import Cells


def reasons(state: State, rows: Features, cells: Cells) -> list[list[Reason]]:
    """For each row, the cell most likely to be wrong, and at times a second."""
    folds = deal(cells)
    hearing = hear(state, cells, folds)
    scales, width = state["scales"], len(rows.number_names)

    def reason(row: int, column: int, aside: str = "") -> Reason:
        if column >= width:
            usual = int(hearing.expected[column, row])
            return _label_reason(rows, row, column - width, usual, aside)
        centre, step = float(scales["centre"][column]), float(scales["step"][column])
        low, expected, high = (
            centre + step * float(bound[column, row])
            for bound in (hearing.low, hearing.expected, hearing.high)
        )
        source = "the other columns imply" if hearing.implied[column, row] else "similar rows have"
        value = float(rows.numbers[row, column])
        # Digits much finer than the range, or than the column's spread, would be noise.
        places = 1 - math.floor(math.log10(min(max(high - low, step / 50), step)))
        bounds = round(low, places), round(expected, places), round(high, places)
        return number_reason(rows, column, value, bounds, source, aside)

    names, oddness = rows.number_names + rows.category_names, hearing.oddness
    foreign = (hearing.foreignness > state["row_limit"]) & (oddness.max(axis=0) <= 1)

    def tell(row: int, first: int, second: int, rival: int) -> list[Reason]:
        if not oddness[first, row]:
            return []
        told = [reason(row, first, ", and other cells are unusual too" * bool(foreign[row]))]
        if second != NOBODY:
            told.append(reason(row, second, f" (unless {names[first]} is wrong)" * rival))
        return told

    blamed = np.column_stack(culprits(state, cells, folds, hearing)).tolist()
    return [tell(row, *columns) for row, columns in enumerate(blamed)]


def _label_reason(rows: Features, row: int, column: int, usual: int, aside: str) -> Reason:
    name, labels = rows.category_names[column], rows.labels[column]
    found, expected = labels[rows.categories[row, column]], labels[usual]
    return Reason(name, f'{name} is "{found}", but similar rows have "{expected}"{aside}', expected)
