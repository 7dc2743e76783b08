"""Find values far outside the middle of their own column."""

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Features, Matrix, Reason, Scores, State, TableDetector
from tundish.wording import figure

# In a normal column, the 95th percentile lies this many box lengths from the median.
_TAIL_IN_BOXES = 1.22
_LONGEST_TAIL = 12


class Boxplot(TableDetector):
    """Flag a value beyond the whiskers of its column's box plot."""

    name = "boxplot"

    whisker: float = Field(
        default=3, gt=0, description="The length of a whisker, in boxes. Tukey's plot has 1.5."
    )
    follow_tails: bool = Field(
        default=True, description="Lengthen the whisker on a side where the column has a long tail."
    )

    def fit(self, rows: Features, seed: int) -> State:
        lowest, low, middle, high, highest = _quantiles(rows.numbers, [0.05, 0.25, 0.5, 0.75, 0.95])
        boxes = np.array([high - low, high - low])
        if self.follow_tails:
            tails = np.array([middle - lowest, highest - middle]) / _TAIL_IN_BOXES
            # A clump of sensor codes is no tail, and must not stretch the whisker over itself.
            boxes = np.where(
                (tails > _LONGEST_TAIL * boxes) & (boxes > 0), 2 * boxes, np.maximum(boxes, tails)
            )
        for column in np.flatnonzero(high == low):
            boxes[:, column] = boxes[:, column].clip(
                _usual_step(rows.numbers[:, column], low[column])
            )
        return {
            "middle": middle,
            "low": low - self.whisker * boxes[0],
            "high": high + self.whisker * boxes[1],
        }

    def score(self, state: State, rows: Features) -> Scores:
        return np.asarray(_reach(state, rows.numbers).max(axis=1))

    def score_held_out(self, state: State, rows: Features, seed: int) -> Scores:
        # One row barely moves a quartile.
        return self.score(state, rows)

    def limit(self, state: State, held_out: Scores) -> float:
        return 1 + 1e-9

    def explain(self, state: State, rows: Features, *, trained: bool) -> list[list[Reason]]:
        reach = _reach(state, rows.numbers)
        ranked = np.argsort(-reach, axis=1, kind="stable")[:, :2].tolist()
        return [
            [_reason(state, rows, row, column) for column in columns if reach[row, column] > 1]
            for row, columns in enumerate(ranked)
        ]


def _quantiles(numbers: Matrix, levels: list[float]) -> Matrix:
    """Like `np.nanquantile`, but fast on many columns, and NaN for a blank one with no warning."""
    ordered = np.sort(numbers, axis=0)
    last = np.maximum((~np.isnan(numbers)).sum(axis=0) - 1, 0)
    places = np.outer(levels, last)
    # In a small table, a tail quantile must not lean on the most extreme value.
    places = np.where(last >= 4, places.clip(1, last - 1), places)
    below, above = (
        np.take_along_axis(ordered, at.astype(int), axis=0) for at in (places, np.ceil(places))
    )
    return np.asarray(below + (above - below) * (places % 1))


def _usual_step(column: Matrix, mode: float) -> float:
    """A stand-in for the box of a column that mostly holds one value."""
    steps = np.abs(column - mode)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) > 2 else (abs(mode) or 1) / 1000


def _reach(state: State, numbers: Matrix) -> Matrix:
    """How far each cell is along the way from the median to the end of its whisker."""
    offsets = numbers - state["middle"]
    ways = np.where(offsets > 0, state["high"], state["low"]) - state["middle"]
    return np.asarray(np.fmax(offsets / ways, 0))


def _reason(state: State, rows: Features, row: int, column: int) -> Reason:
    name, value = rows.number_names[column], rows.numbers[row, column]
    side, end = ("above", "high") if value > state["high"][column] else ("below", "low")
    message = (
        f"{name} is {rows.amount(column, value)}, far {side} its usual"
        f" {rows.amount(column, state['middle'][column], 4)}"
        f" (the limit is {figure(state[end][column], 4)})"
    )
    expected = (
        f"{figure(state['low'][column], 4)} to {rows.amount(column, state['high'][column], 4)}"
    )
    return Reason(name, message, expected)
