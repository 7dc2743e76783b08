"""Finds unknown units, and quantities that meet in different units."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tundish.pipeline.linting.names import compared, every_expression
from tundish.ruleset.document import Mistake
from tundish.ruleset.ruleset import Ruleset
from tundish.table.units import conversion, is_unit

# Scales that convert to nothing, so that no library of units lists them.
_SCALES = re.compile(r"HB[WS]?|HV[\d.]*|HR[A-Z]|pH|%\s?IACS|1")
_KEEP_UNITS = ("abs", "min", "max", "round", "first_known")


@dataclass(frozen=True)
class _Quantity:
    name: str
    unit: str
    is_difference: bool = False

    def clash(self, other: "_Quantity") -> str | None:
        change = conversion(self.unit, other.unit)
        # A difference is the same in °C as in K.
        shifts = change and change.offset and not (self.is_difference or other.is_difference)
        if change and change.scale == 1 and not shifts:
            return None
        return f"{self.name} ({self.unit}) and {other.name} ({other.unit})"


def unit_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    units, spec = ruleset.vocabulary.units, ruleset.spec
    for section in ("columns", "groups", "derived"):
        for name, entry in getattr(spec, section).items():
            if entry.unit and not _is_known(entry.unit):
                message = (
                    f'"{name}" has the unknown unit "{entry.unit}", so nothing converts to it.'
                )
                yield Mistake(ruleset.place(section, name, "unit"), message)
    for who, place, tree in every_expression(ruleset):
        for verb, left, right in _meetings(tree):
            one, other = _quantity(left, units), _quantity(right, units)
            if one and other and (clash := one.clash(other)):
                yield Mistake(place, f"{who} {verb} {clash}, whose units differ.")
    for rule in ruleset.rules:
        if getattr(rule.check, "adds_up", False):
            named = getattr(rule.check, "sum", ())
            names = (part for name in named for part in ruleset.vocabulary.groups.get(name, [name]))
            parts = [_Quantity(name, units[name]) for name in names if name in units]
            if clash := next(filter(None, (parts[0].clash(part) for part in parts)), None):
                yield Mistake(rule.place, f'rule "{rule.name}" adds {clash}, whose units differ.')


def _is_known(unit: str) -> bool:
    factors = re.split(r"[/*·()\s]+", unit.strip("()"))
    return is_unit(unit) or all(_SCALES.fullmatch(one) or is_unit(one) for one in factors if one)


def _meetings(tree: ast.expr) -> Iterator[tuple[str, ast.expr, ast.expr]]:
    yield from (("compares", left, right) for left, right in compared(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            yield "adds" if isinstance(node.op, ast.Add) else "subtracts", node.left, node.right


def _quantity(node: ast.expr, units: Mapping[str, str]) -> _Quantity | None:
    """None where the unit cannot be told, as after a product, which may be a conversion."""
    match node:
        case ast.Name(id=name) if name in units:
            return _Quantity(name, units[name])
        case ast.UnaryOp(operand=inner):
            return _quantity(inner, units)
        case ast.Call(func=ast.Name(id=name), args=[inner, *_]) if name in _KEEP_UNITS:
            return _quantity(inner, units)
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=273 | 273.15)):
            return None
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            left, right = _quantity(node.left, units), _quantity(node.right, units)
            if left and right and isinstance(node.op, ast.Sub) and not right.is_difference:
                return _Quantity(f"{left.name} - {right.name}", left.unit, is_difference=True)
            return left or right
    return None
