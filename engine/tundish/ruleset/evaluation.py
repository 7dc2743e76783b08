"""Walks a checked expression over whole columns."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts import arithmetic
from tundish.contracts.function import Function
from tundish.contracts.plugin import answering
from tundish.contracts.sentences import iso_day
from tundish.contracts.values import Group, Numbers, Texts, Truths, Value, choose, type_of
from tundish.errors import TundishError
from tundish.registry import installed
from tundish.table.spelling import folded
from tundish.wording import did_you_mean, figure

Lookup = Callable[[str], Any]

_ARITHMETIC: dict[type, Callable[[Numbers, Numbers], Numbers]] = {
    ast.Add: arithmetic.add,
    ast.Sub: arithmetic.subtract,
    ast.Mult: arithmetic.multiply,
    ast.Div: arithmetic.divide,
    ast.Pow: lambda a, b: arithmetic.pointwise(np.power, a, b),
    ast.Mod: lambda a, b: arithmetic.pointwise(_remainder, a, b),
}
_ORDER: dict[type, Callable[[Numbers, Numbers], Truths]] = {
    ast.LtE: arithmetic.at_most,
    ast.GtE: lambda a, b: arithmetic.at_most(b, a),
    ast.Gt: lambda a, b: ~arithmetic.at_most(a, b),
    ast.Lt: lambda a, b: ~arithmetic.at_most(b, a),
}
_NOUNS = {"number": "a number", "date": "a date", "boolean": "a condition", "group": "a group"}


class Walker:
    """Each method takes the node of its name, and gives a column or a group of them."""

    def __init__(
        self, lookup: Lookup, rows: int, allowed: Mapping[str, Mapping[str, str]] | None = None
    ) -> None:
        """`allowed` gives, for a column with allowed values, each spelling and its value."""
        self._lookup, self._rows, self._allowed = lookup, rows, allowed or {}
        # The middle of a chain is used twice, which would double the work at each level.
        self._done: dict[ast.expr, Any] = {}

    def __call__(self, node: ast.expr, wanted: str = "any") -> Any:
        value: Any
        if isinstance(node, ast.Constant):
            value = self._constant(node.value, wanted)
        elif (value := self._done.get(node)) is None:
            with np.errstate(all="ignore"):
                value = self._done[node] = getattr(self, f"_{type(node).__name__.lower()}")(node)
        found = type_of(value)
        if found != wanted and (wanted != "any" or found == "group"):
            needed = "a single column" if wanted == "any" else _NOUNS.get(wanted, wanted)
            hint = " Is its `type` right?" * isinstance(node, ast.Name)
            raise TundishError(
                f"needs {needed}, but {ast.unparse(node)} is {_NOUNS.get(found, found)}.{hint}"
            )
        return value

    def _constant(self, value: Any, wanted: str) -> Value:
        if isinstance(value, bool):
            return Truths(np.full(self._rows, value), np.full(self._rows, not value))
        if wanted == "date" and isinstance(value, str):
            days = arithmetic.constant(iso_day(value), self._rows).low
            return Numbers.of(days, is_date=True)
        if isinstance(value, str) or wanted == "text":
            codes = np.full(self._rows, -1 if value == "" else 0, np.int32)
            return Texts(codes, pa.array([_as_text(value)]))
        return arithmetic.constant(value, self._rows)

    def _name(self, node: ast.Name) -> Any:
        return self._lookup(node.id)

    def _attribute(self, node: ast.Attribute) -> Any:
        return self._lookup(ast.unparse(node))

    def _list(self, node: ast.expr) -> Any:
        raise TundishError('has a list that does not follow "in". Decimals take a point.')

    _tuple = _list

    def _boolop(self, node: ast.BoolOp) -> Any:
        combine = operator.and_ if isinstance(node.op, ast.And) else operator.or_
        return reduce(combine, (self(term, "boolean") for term in node.values))

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return ~self(node.operand, "boolean")
        number = self(node.operand, "number")
        return arithmetic.negate(number) if isinstance(node.op, ast.USub) else number

    def _binop(self, node: ast.BinOp) -> Numbers:
        left = self(node.left)
        if type_of(left) == "date" and isinstance(node.op, ast.Add | ast.Sub):
            right = self(node.right)
            if type_of(right) == "date" and isinstance(node.op, ast.Sub):
                return arithmetic.subtract(left, right)
        elif type_of(left) != "number":
            self(node.left, "number")
        return _ARITHMETIC[type(node.op)](left, self(node.right, "number"))

    def _ifexp(self, node: ast.IfExp) -> Value:
        test, (then, otherwise) = self(node.test, "boolean"), self._alike(node.body, node.orelse)
        return choose([test.true, test.false], [then, otherwise])

    def _compare(self, node: ast.Compare) -> Truths:
        steps = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
        return reduce(operator.and_, (self._relate(op, *pair) for op, pair in steps))

    def _relate(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Truths:
        if isinstance(op, ast.NotEq | ast.NotIn):
            return ~self._relate(ast.Eq() if isinstance(op, ast.NotEq) else ast.In(), left, right)
        if isinstance(op, ast.In):
            if not isinstance(right, ast.List | ast.Tuple) or not right.elts:
                raise TundishError('needs a list after "in", such as ["a", "b"].')
            return reduce(operator.or_, (self._relate(ast.Eq(), left, one) for one in right.elts))
        if any(isinstance(side, ast.Constant) and side.value == "" for side in (left, right)):
            raise TundishError('compares with "", which is blank. Write is_blank(x).')
        a, b = self._alike(left, right)
        if isinstance(op, ast.Eq):
            return _equal(a, b)
        if not isinstance(a, Numbers):
            self(right if isinstance(left, ast.Constant) else left, "number")
        return _ORDER[type(op)](a, b)

    def _alike(self, left: ast.expr, right: ast.expr) -> tuple[Any, Any]:
        """Two columns of one type. A constant takes the type of its partner."""
        if isinstance(left, ast.Constant) and not isinstance(right, ast.Constant):
            return self._alike(right, left)[::-1]
        first = self(left)
        if (
            isinstance(left, ast.Name)
            and isinstance(right, ast.Constant)
            and isinstance(right.value, str)
        ):
            right = ast.Constant(_as_allowed(right.value, self._allowed.get(left.id, {})))
        return first, self(right, type_of(first))

    def _call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        try:
            function: Function = installed().create("function", name.lower())
        except TundishError as error:
            raise TundishError(f"cannot be worked out. {error}") from None
        takes = function.types_for(len(node.args))
        if len(takes) != len(node.args) or not takes:
            raise TundishError(f"calls {name} wrongly. Write {function.usage()}.")
        arguments = list(map(self, node.args, takes))
        with answering(function):
            answer = function.call(*arguments)
            if not isinstance(answer, Group) and len(answer.known) != self._rows:
                raise ValueError("it did not give one value for each row")
        return answer


def _equal(a: Any, b: Any) -> Truths:
    if isinstance(a, Numbers):
        return arithmetic.equal(a, b)
    if isinstance(a, Truths):
        return Truths.of(a.true == b.true, a.known & b.known)
    if len(a.labels) == 1 < len(b.labels):
        a, b = b, a
    spellings = pa.concat_arrays([a.labels, b.labels])
    if not (a.cased or b.cased):
        spellings = pc.utf8_lower(spellings)
    ranks = Texts.of(spellings).codes
    mine, theirs = ranks[: len(a.labels)], ranks[len(a.labels) :]
    if len(theirs) == 1:
        return Truths.of(a.spread(mine == theirs[0], False), a.known & b.known)
    return Truths.of(a.spread(mine, -1) == b.spread(theirs, -1), a.known & b.known)


def _as_allowed(text: str, spellings: Mapping[str, str]) -> str:
    """Cells are respelled as their allowed value, so a comparison with an alias must be too."""
    loose = {folded(spelling): value for spelling, value in spellings.items()}
    if value := spellings.get(text) or loose.get(folded(text)):
        return value
    if hint := did_you_mean(text, spellings):
        raise TundishError(f'compares with "{text}", which is not an allowed value.{hint}')
    return text


def _remainder(a: Any, b: Any) -> Any:
    turns = arithmetic.decimal(a / b)
    return b * (turns - np.floor(turns))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else figure(value, 15)
