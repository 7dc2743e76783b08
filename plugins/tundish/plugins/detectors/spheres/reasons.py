"""Names the cells that put a row outside a sphere."""

from collections.abc import Sequence

import numpy as np

from tundish.contracts.detector import UNSEEN, Features, Matrix, Reason
from tundish.contracts.format import Positions
from tundish.plugins.detectors.spheres.columns import Scale, standardised
from tundish.plugins.numerics.components import Projection, fill, project
from tundish.plugins.numerics.gaussian import Vector

_ROUNDS = 3
_FIRST_SURPRISE, _LATER_SURPRISE = 3.0, 4.0
_AS_GOOD = 0.9


def odd_cells(whitenings: Sequence[Projection], scale: Scale, rows: Features) -> list[list[Reason]]:
    """By the mode that explains each row best once its odd cells are set aside.

    A row with no odd cell, as between two modes, gets no reason here and one from the engine.
    """
    numbers = standardised(scale, rows).numbers
    least, blamed, usual = _account(whitenings[0], numbers)
    for whitening in whitenings[1:]:
        cost, cells, values = _account(whitening, numbers)
        better = cost < least
        least[better], blamed[better], usual[better] = cost[better], cells[better], values[better]
    usual = usual * scale["spread"] + scale["centre"]
    return [
        [_reason(rows, row, at, usual[row, at], scale["spread"][at]) for at in columns if at >= 0]
        for row, columns in enumerate(blamed.tolist())
    ]


def _account(whitening: Projection, numbers: Matrix) -> tuple[Vector, Positions, Matrix]:
    """Blank the cell that the others predict worst, again and again while one stands out.

    Gives how unlikely this account of each row is, the cells blamed, and the row as mended.
    """
    numbers, axes = numbers.copy(), whitening["axes"]
    spreads = np.linalg.norm(np.linalg.inv(axes), axis=0)
    blamed = np.full((len(numbers), _ROUNDS), -1)
    for turn in range(_ROUNDS):
        whitened = project(whitening, fill(whitening, numbers))
        surprise = np.abs(whitened @ axes.T) / np.linalg.norm(axes, axis=1)
        # Columns that move far together vouch for each other, so the move itself counts too.
        moved = np.nan_to_num(np.abs(numbers - whitening["mean"])) / spreads
        surprise = np.where(np.isnan(numbers), 0, np.maximum(surprise, moved))
        worst = surprise.max(axis=1)
        # Tightly bound columns are equally surprising, so the one that moved most is taken.
        chosen = np.where(surprise >= _AS_GOOD * worst[:, None], moved, -1).argmax(axis=1)
        odd = np.flatnonzero(worst > (_LATER_SURPRISE if turn else _FIRST_SURPRISE))
        blamed[odd, turn], numbers[odd, chosen[odd]] = chosen[odd], np.nan
    mended = fill(whitening, numbers)
    cost = np.square(project(whitening, mended)).sum(axis=1) - 2 * np.linalg.slogdet(axes)[1]
    return cost + _LATER_SURPRISE**2 * (blamed >= 0).sum(axis=1), blamed, mended


def unseen_labels(rows: Features, row: int) -> list[Reason]:
    names = (rows.category_names[at] for at in np.flatnonzero(rows.categories[row] == UNSEEN))
    return [Reason(name, f"{name} has a value that no training row has") for name in names]


def _reason(rows: Features, row: int, column: int, usual: float, spread: float) -> Reason:
    name, value = rows.number_names[column], rows.numbers[row, column]
    # Enough decimals to tell the estimate from the value, and from its neighbours in the column.
    decimals = 1 - int(np.floor(np.log10(min(spread, abs(value - usual) or spread))))
    expected = f"about {rows.amount(column, round(float(usual), decimals))}"
    stated = rows.amount(column, value)
    return Reason(name, f"{name} is {stated}, but {expected} is usual in a row like this", expected)
