"""Puts conditions into plain words."""

import ast
import re
from collections.abc import Callable
from copy import deepcopy

from tundish.contracts.rule import Scope
from tundish.contracts.sentences import Text, join, spell, with_unit
from tundish.contracts.values import Texts, Value
from tundish.ruleset.expression import names_in, parsed
from tundish.wording import listing

_RELATIONS: dict[type, str] = {
    ast.Lt: "below",
    ast.LtE: "at most",
    ast.Gt: "above",
    ast.GtE: "at least",
    ast.Eq: "",
    ast.NotEq: "other than",
    ast.In: "one of",
    ast.NotIn: "none of",
}
_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_MOST_VALUES = 6
_PLACEHOLDER = re.compile(r"(\{\{|\}\}|\{[^{}]+\})")


def in_words(expression: str, scope: Scope) -> str:
    """`pour_temp is above liquidus and process is "liquid"`."""
    return _words(parsed(expression).tree, scope)


def demand(
    expression: str, scope: Scope, evaluate: Callable[[ast.expr], Value]
) -> tuple[str, Text, Text]:
    """The column that a failed condition is about, what it must do, and what was expected."""
    tree = parsed(expression).tree
    if not (bounds := _bounds(tree)):
        names = scope.expand(parsed(expression).names) or [""]
        others = [join(scope.called(n), " is ", scope.show(n)) for n in names[1:_MOST_VALUES]]
        aside = [" (", *_between(others, ", "), ")"] if others else []
        words = _words(tree, scope)
        return names[0], join("the rule is that ", words, *aside), words
    subject, limits = bounds
    demands, expected = [], []
    for relation, limit in limits:
        wording, value = _term(limit, scope), _term(limit, scope)
        if any(names_in(limit)) and not isinstance(limit, ast.List | ast.Tuple):
            value = with_unit(spell(evaluate(limit)), scope.unit(subject))
            wording = join(wording, " (", value, ")")
        elif wording.lstrip("-")[:1].isdigit():
            wording = value = with_unit(wording, scope.unit(subject))
        lead = f"{_RELATIONS[relation]} ".lstrip()
        demands.append(join(lead, wording))
        expected.append(join(lead, value))
    return (
        subject,
        join("must be ", *_between(demands, " and ")),
        join(*_between(expected, " and ")),
    )


def _bounds(tree: ast.expr) -> tuple[str, list[tuple[type, ast.expr]]] | None:
    """Read `x > a`, `a < x` or `a < x < b` as limits on x."""
    if not isinstance(tree, ast.Compare) or len(tree.ops) > 2:
        return None
    terms, relations = [tree.left, *tree.comparators], [type(op) for op in tree.ops]
    if len(terms) == 2 and isinstance(terms[0], ast.Name):
        return terms[0].id, [(relations[0], terms[1])]
    if isinstance(terms[1], ast.Name) and relations[0] in _MIRRORED:
        above = zip(relations[1:], terms[2:], strict=True)
        return terms[1].id, [(_MIRRORED[relations[0]], terms[0]), *above]
    return None


def _words(node: ast.expr, scope: Scope, *, nested: bool = False) -> str:
    if isinstance(node, ast.BoolOp):
        joint = " and " if isinstance(node.op, ast.And) else " or "
        words = joint.join(_words(term, scope, nested=True) for term in node.values)
        return f"({words})" if nested else words
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        if (words := _words(node.operand, scope)).endswith(" is blank") and isinstance(
            node.operand, ast.Call
        ):
            return words.removesuffix("blank") + "not blank"
        return f"it is not so that {_words(node.operand, scope, nested=True)}"
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "is_blank":
        return f"{_term(node.args[0], scope)} is blank"
    if bounds := _bounds(node):
        limits = (f"{_RELATIONS[op]} {_term(limit, scope)}".lstrip() for op, limit in bounds[1])
        return f"{scope.called(bounds[0])} is {' and '.join(limits)}"
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        relation = f"is {_RELATIONS[type(node.ops[0])]}".rstrip()
        return f"{_term(node.left, scope)} {relation} {_term(node.comparators[0], scope)}"
    return _term(node, scope)


def _term(node: ast.expr, scope: Scope) -> str:
    if isinstance(node, ast.List | ast.Tuple):
        return listing((_term(item, scope) for item in node.elts), "or")
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return f'"{node.value}"'

    class Relabel(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.Name:
            return ast.Name(scope.called(name.id))

    return ast.unparse(Relabel().visit(deepcopy(node)))


def _between(items: list[Text], joint: str) -> list[Text]:
    return [piece for item in items for piece in (joint, item)][1:]


def fill_in(template: str, scope: Scope) -> Text:
    """Replace each `{column}` by its value. Doubled braces stand for themselves."""
    pieces: list[Text] = []
    for at, piece in enumerate(_PLACEHOLDER.split(template)):
        if at % 2 == 0 or piece in ("{{", "}}"):
            pieces.append(piece[0] if at % 2 else piece)
        elif isinstance(value := scope[piece[1:-1].strip("` ")], Texts):
            pieces.append(value.strings.fill_null("blank"))
        else:
            pieces.append(scope.show(piece[1:-1].strip("` ")))
    return join(*pieces)
