"""Finds names that a ruleset uses but does not declare."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from tundish.ruleset.document import Mistake, Place
from tundish.ruleset.expression import parsed
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.wording import did_you_mean


def expressions_of(rule: NamedRule) -> list[ast.expr]:
    texts = rule.spec.when, getattr(rule.check, "check", None)
    return [parsed(text).tree for text in texts if isinstance(text, str)]


def every_expression(ruleset: Ruleset) -> Iterator[tuple[str, Place, ast.expr]]:
    """Each with what holds it, as a message names that."""
    for rule in ruleset.rules:
        yield from ((f'rule "{rule.name}"', rule.place, tree) for tree in expressions_of(rule))
    for name, derived in ruleset.spec.derived.items():
        yield f'derived column "{name}"', ruleset.place("derived", name), parsed(derived.value).tree


def compared(tree: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The two sides of every comparison."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            yield from pairwise([node.left, *node.comparators])


def list_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    """The loader vets a single value, but not those after `in`."""
    for who, place, tree in every_expression(ruleset):
        for left, right in compared(tree):
            column = ruleset.columns.get(getattr(left, "id", ""))
            allowed = list(column.values or ()) if column else []
            for node in getattr(right, "elts", ()) if allowed else ():
                text = getattr(node, "value", None)
                if isinstance(text, str) and text.lower() not in map(str.lower, allowed):
                    message = f'{who} lists "{text}", which is not an allowed value.'
                    yield Mistake(place, message + did_you_mean(text, allowed))


def undeclared_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    """A run looks for an undeclared name among the headers. Beside declared ones, it is a slip."""
    declared = [name for name in ruleset.columns if name not in ruleset.implied]
    for rule in ruleset.rules if declared else ():
        for name in (name for name in rule.inputs if name in ruleset.implied and not rule.column):
            hint = did_you_mean(name, [*declared, *ruleset.spec.derived])
            hint = hint or " Declare it, or put quotes round it if it is text."
            message = f'rule "{rule.name}" uses "{name}", which is not under `columns`.{hint}'
            yield Mistake(rule.place, message)


def detection_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    # With no columns declared, these names can only be a table's own headers.
    if not (detection := ruleset.spec.detect) or len(ruleset.columns) == len(ruleset.implied):
        return
    known = [*ruleset.columns, *ruleset.spec.derived, *ruleset.spec.groups]
    used = {
        "columns": detection.columns or [],
        "categories": detection.categories,
        "by": detection.grouping,
        "ignore": [name for name in detection.ignore if did_you_mean(name, known)],
    }
    for key, names in used.items():
        for name in (name for name in names if name not in known):
            message = f'`detect` names "{name}", which is not under `columns`.'
            yield Mistake(ruleset.place("detect", key), message + did_you_mean(name, known))
