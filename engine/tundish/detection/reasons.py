"""Names the column behind each flag, whichever detector raised it."""

import numpy as np

from tundish.contracts.detector import Features, Matrix, Reason, TableDetector
from tundish.detection.calls import blaming
from tundish.detection.group import Group
from tundish.detection.spec import Detectors
from tundish.errors import TundishError
from tundish.wording import count, figure

_MOST_REASONS = 2
_SIMILAR = 10
_CELLS_AT_ONCE = 1_000_000


def explain(
    group: Group, detectors: Detectors, rows: Features, scores: Matrix, *, trained: bool
) -> list[tuple[int, str, Reason]]:
    """For flagged rows: the row, the detector that speaks for it, and one or two reasons."""
    told: list[tuple[int, str, Reason]] = []
    waiting = np.ones(len(rows), dtype=bool)
    leaders = scores.argmax(axis=1)
    for column, (name, detector) in enumerate(detectors.items()):
        asked = np.flatnonzero(waiting & ((scores[:, column] > 1) | (leaders == column)))
        if not (isinstance(detector, TableDetector) and len(asked)):
            continue
        with blaming(detector, "explain its flags"):
            answers = detector.explain(group.trained[name].state, rows[asked], trained=trained)
            if answers is None:
                continue
            if len(answers) != len(asked):
                raise TundishError(f"it explained {len(answers)} of {count(len(asked), 'row')}.")
            for row, reasons in zip(asked.tolist(), answers, strict=True):
                told += [(row, name, reason) for reason in reasons[:_MOST_REASONS]]
                waiting[row] = not reasons
    names, left = list(detectors), np.flatnonzero(waiting)
    step = max(_CELLS_AT_ONCE // group.witnesses.size, 1)
    for start in range(0, len(left), step):
        some = left[start : start + step]
        for row, reasons in zip(some.tolist(), _oddest_cells(group, rows[some]), strict=True):
            told += [(row, names[leaders[row]], reason) for reason in reasons]
    return told


def _oddest_cells(group: Group, rows: Features) -> list[list[Reason]]:
    """The cells in which each row differs most from the rows that are otherwise most like it."""
    similar = np.sort(group.witnesses[_most_similar(group, rows)], axis=1)
    filled = np.maximum((~np.isnan(similar)).sum(axis=1, keepdims=True), 1)
    # The extremes are passed over, since a witness may itself be wrong.
    trim = filled // 5
    low, high = (np.take_along_axis(similar, at, axis=1)[:, 0] for at in (trim, filled - 1 - trim))
    gaps = np.maximum(low - rows.numbers, rows.numbers - high)
    oddness = np.nan_to_num(gaps / (high - low + group.scaler.spread / 2), nan=-np.inf)
    oddness[np.isnan(rows.numbers)] = -np.inf
    ranked = np.lexsort((np.isnan(rows.numbers), -oddness))[:, :_MOST_REASONS]
    return [
        [
            _reason(rows, row, column, low[row, column], high[row, column])
            for column in columns
            if column == columns[0] or oddness[row, column] > max(oddness[row, columns[0]] / 2, 1)
        ]
        for row, columns in enumerate(ranked.tolist())
    ]


def _most_similar(group: Group, rows: Features) -> np.typing.NDArray[np.intp]:
    ours, theirs = (
        group.scaler.matrix(numbers).T.astype(np.float32)
        for numbers in (rows.numbers, group.witnesses)
    )
    total = np.zeros((len(rows), len(group.witnesses)), dtype=np.float32)
    worst = np.zeros_like(total)
    for our_column, their_column in zip(ours, theirs, strict=True):
        gaps = np.minimum(np.abs(our_column[:, None] - their_column), 2)
        total += gaps
        np.maximum(worst, gaps, out=worst)
    # The worst column is left out, as it may be the wrong one. A row's copies are no witnesses.
    distances = np.where(total == 0, np.inf, total - worst)
    wanted = min(_SIMILAR, len(group.witnesses) // 2)
    return np.argpartition(distances, wanted, axis=1)[:, :wanted]


def _reason(rows: Features, row: int, column: int, low: float, high: float) -> Reason:
    name, value = rows.number_names[column], rows.numbers[row, column]
    stated = f"{name} is {rows.amount(column, value)}"
    if not (value < low or value > high):
        return Reason(name, f"{stated}, and few rows have this combination of values")
    expected = rows.amount(column, high, 6)
    if figure(low, 6) != figure(high, 6):
        expected = f"{figure(low, 6)} to {expected}"
    return Reason(name, f"{stated}, but the most similar rows have {expected}", expected)
