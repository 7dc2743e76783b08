"""A --want or a --limit: whether rows meet it, and how far they fall short."""

import ast
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix
from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.pipeline.learning.dataset import Dataset
from tundish.ruleset.evaluation import Walker
from tundish.ruleset.expression import Expression
from tundish.ruleset.frames import scope_of

# The sign of (left - right) when the comparison holds.
_SIDES: dict[type, int] = {ast.Gt: 1, ast.GtE: 1, ast.Lt: -1, ast.LtE: -1, ast.Eq: 0}
Step = tuple[ast.expr, ast.cmpop, ast.expr]


class Condition:
    def __init__(self, text: str, data: Dataset) -> None:
        self.expression = Expression(text)
        self.columns = {name: data.column(name) for name in self.expression.names}
        """Each name as written, with its name in the frame."""
        if not self.columns:
            raise TundishError(f"{self.expression.quoted} names no column.")
        self._known = data.frame[data.learnable].head(2000)
        self.holds(self._known)

    def holds(self, frame: pd.DataFrame) -> Mask:
        return self.expression.holds(self._renamed(frame))

    def shortfall(self, frame: pd.DataFrame) -> Matrix:
        """Zero where it holds, else about how many standard deviations of the table away."""
        return self._gap(self.expression.tree, self._walker(frame), self._walker(self._known))

    def bounds(self) -> Iterator[tuple[str, float, float]]:
        """A column with its lowest and highest value, for each plain bound that must hold."""
        for name, side, at in self._plain():
            if isinstance(at, int | float):
                yield name, -np.inf if side < 0 else at, np.inf if side > 0 else at

    def labels(self) -> Iterator[tuple[str, str]]:
        """A column with the text that it must equal."""
        return ((name, text) for name, _, text in self._plain() if isinstance(text, str))

    def _plain(self) -> Iterator[tuple[str, int, object]]:
        """Each comparison of a column with a constant, and on which side of it the column lies."""
        for left, op, right in _required(self.expression.tree):
            for column, constant, turn in ((left, right, 1), (right, left, -1)):
                if (
                    type(op) in _SIDES
                    and isinstance(column, ast.Name)
                    and isinstance(constant, ast.Constant)
                ):
                    yield self.columns[column.id], turn * _SIDES[type(op)], constant.value

    def _gap(self, node: ast.expr, here: Walker, known: Walker) -> Matrix:
        if isinstance(node, ast.BoolOp):
            gaps = np.array([self._gap(term, here, known) for term in node.values])
            return np.asarray(
                gaps.sum(axis=0) if isinstance(node.op, ast.And) else gaps.min(axis=0)
            )
        fails = ~here(node, "boolean").true
        orders = [step for step in _required(node) if _SIDES.get(type(step[1]))]
        if not orders:
            return np.asarray(fails, dtype=np.float64)
        gap = np.zeros(len(fails))
        for left, op, right in orders:
            lead = ast.BinOp(left, ast.Sub(), right)
            scale = pd.Series(known(lead).middle).std()
            gap += (-_SIDES[type(op)] * here(lead).middle).clip(0) / (scale if scale > 0 else 1)
        return np.nan_to_num(gap, nan=1)

    def _walker(self, frame: pd.DataFrame) -> Walker:
        return Walker(scope_of(self._renamed(frame), list(self.columns)).__getitem__, len(frame))

    def _renamed(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame[list(self.columns.values())].set_axis(list(self.columns), axis=1)


def _required(node: ast.expr) -> Iterator[Step]:
    """The comparisons that must all hold."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for term in node.values:
            yield from _required(term)
    elif isinstance(node, ast.Compare):
        pairs = pairwise([node.left, *node.comparators])
        yield from ((left, op, right) for op, (left, right) in zip(node.ops, pairs, strict=True))
