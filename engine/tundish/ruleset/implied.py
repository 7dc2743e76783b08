"""Finds the columns that rules use without declaring, and tells their types from that use."""

import ast
import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from tundish.contracts.function import Function
from tundish.contracts.values import Numbers, Value, unknown
from tundish.registry import installed
from tundish.ruleset.expression import parsed
from tundish.ruleset.model import ColumnSpec
from tundish.ruleset.scope import RowScope, Vocabulary
from tundish.table.spelling import folded

_NEAR_MISS = 0.8


class Probe(RowScope):
    """A scope of no rows that takes an unknown name for a column, unless it looks like a slip."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        columns: Mapping[str, ColumnSpec],
        found: dict[str, str | None],
    ) -> None:
        """`found` collects each name with its type, which is None while any type would do."""
        super().__init__(vocabulary, 0, {})
        self._declared, self._found = columns, found

    def numbers(self, name: str) -> Numbers:
        self._use(name, "number")
        return super().numbers(name)

    def _walk(self, expression: str, wanted: str) -> Any:
        for name, held in _uses(
            parsed(expression).tree, wanted, {**self._found, **self.vocabulary.types}
        ):
            self._use(name, held)
        return super()._walk(expression, wanted)

    def _work_out(self, name: str) -> Value:
        self._use(name, None)
        return (
            unknown(self._found[name] or "text", 0)
            if name in self._found
            else super()._work_out(name)
        )

    def _use(self, name: str, held: str | None) -> None:
        if name in self._found or self._is_new(name):
            self._found[name] = self._found.get(name) or (None if held == "any" else held)
            self._worked_out.pop(name, None)

    def _is_new(self, name: str) -> bool:
        known = self.vocabulary
        names = [folded(one) for one in (*known.types, *known.derived, *known.groups)]
        aliases = (alias for column in self._declared.values() for alias in column.aliases)
        others = [*aliases, *(word for spellings in known.allowed.values() for word in spellings)]
        return not (
            "." in name
            or folded(name) in map(folded, others)
            or difflib.get_close_matches(folded(name), names, 1, _NEAR_MISS)
        )


def _uses(
    node: ast.expr, wanted: str, types: Mapping[str, str | None]
) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Name):
        yield node.id, wanted
    for child, its_type in _children(node, wanted, types):
        yield from _uses(child, its_type, types)


def _children(
    node: ast.expr, wanted: str, types: Mapping[str, str | None]
) -> list[tuple[ast.expr, str]]:
    match node:
        case ast.BoolOp(values=terms):
            return [(term, "boolean") for term in terms]
        case ast.UnaryOp(op=op, operand=operand):
            return [(operand, "boolean" if isinstance(op, ast.Not) else "number")]
        case ast.BinOp(left=left, right=right):
            return [(left, "number"), (right, "number")]
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return [(test, "boolean"), (body, wanted), (orelse, wanted)]
        case ast.Compare(left=left, ops=ops, comparators=others):
            terms = [one for term in (left, *others) for one in getattr(term, "elts", [term])]
            ordered = isinstance(ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
            shown = (_shown_type(term, types, ordered=ordered) for term in terms)
            shared = next(filter(None, shown), "number" if ordered else "any")
            return [(term, shared) for term in terms]
        case ast.Call(func=name, args=arguments):
            named = (
                one for one in installed().of(Function) if one.name == ast.unparse(name).lower()
            )
            return [
                pair
                for one in named
                for pair in zip(arguments, one.types_for(len(arguments)), strict=False)
            ]
    return []


def _shown_type(term: ast.expr, types: Mapping[str, str | None], *, ordered: bool) -> str | None:
    match term:
        case ast.Name(id=name):
            return "number" if types.get(name) == "integer" else types.get(name)
        case ast.Constant(value=str()):
            return "date" if ordered else "text"
        case ast.Constant(value=bool()):
            return "boolean"
        case ast.Constant() | ast.BinOp() | ast.UnaryOp():
            return "number"
    return None
