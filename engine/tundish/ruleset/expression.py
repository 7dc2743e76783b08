"""The expression language: parsed by Python, but only whitelisted nodes are ever walked."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from keyword import iskeyword
from typing import TYPE_CHECKING
from unicodedata import normalize

from tundish.errors import TundishError

if TYPE_CHECKING:
    import pandas as pd

    from tundish.contracts.format import Mask

MAX_LENGTH = 10_000
MAX_DEPTH = 100

_ALLOWED = (
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub, ast.UAdd, ast.IfExp),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.Mod),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
    *(ast.Call, ast.Name, ast.Attribute, ast.Constant, ast.List, ast.Tuple, ast.Load),
)
_HINTS: dict[type, str] = {
    ast.BitXor: "uses ^. Write ** for a power.",
    ast.BitAnd: 'uses &. Write "and".',
    ast.BitOr: 'uses |. Write "or".',
    ast.Is: 'uses "is". Write == to compare, or is_blank(x).',
    ast.IsNot: 'uses "is not". Write != to compare, or not is_blank(x).',
}
_TOKEN = re.compile(
    r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|`((?:[^`]|``)+)`|([^\W\d]\w*)|(.)""", re.S
)
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "−": "-", "“": '"', "”": '"', "\n": " "}
_WORDS = {"and", "or", "not", "in", "if", "else", "is"}
_TRUTHS = {"true": "True", "false": "False"}


def quote(name: str) -> str:
    """A column's name as an expression must spell it."""
    plain = name.isidentifier() and not iskeyword(name) and name.lower() not in {*_WORDS, *_TRUTHS}
    return name if plain else "`" + name.replace("`", "``") + "`"


class Expression:
    """A checked syntax tree. Its errors are the rest of a sentence that begins with the text."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        try:
            self.tree = _parse(self.text)
        except TundishError as error:
            raise TundishError(f"{self.quoted} {error}") from None

    @property
    def quoted(self) -> str:
        return f"`{self.text if len(self.text) < 100 else self.text[:97] + '...'}`"

    @property
    def names(self) -> list[str]:
        """The columns that it uses, in the order written."""
        return list(dict.fromkeys(names_in(self.tree)))

    def holds(self, frame: "pd.DataFrame") -> "Mask":
        """Where the condition is true on a typed frame. A blank input makes it not true."""
        from tundish.ruleset.frames import scope_of

        return scope_of(frame, self.names).condition(self.text).true


parsed = lru_cache(maxsize=4096)(Expression)


def names_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield ast.unparse(node)
    else:
        for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
            yield from names_in(child)


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise TundishError(f"is longer than {MAX_LENGTH:,} characters.")
    source, names = _with_placeholders(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.strip(), mode="eval").body
    except (RecursionError, MemoryError):
        raise TundishError(f"is nested more than {MAX_DEPTH} deep.") from None
    except (SyntaxError, ValueError) as error:
        raise TundishError(f"cannot be read: {_syntax_hint(source, error)}") from None
    _vet(tree, names, 0)
    return tree


def _with_placeholders(text: str) -> tuple[str, dict[str, str]]:
    """Hide every name from Python, which would trip over `yield` and respell `µ`."""
    names: dict[str, str] = {}

    def swap(token: re.Match[str]) -> str:
        string, ticked, word, sign = token.groups()
        if string:
            # A backslash belongs to the pattern that the string holds.
            return f" r{string}"
        if sign:
            return _SIGNS.get(sign) or normalize("NFKC", sign)
        if word and (word.lower() in _WORDS or word.lower() in _TRUTHS):
            return _TRUTHS.get(word.lower(), word.lower())
        if word and token.start() and text[token.start() - 1] in "0123456789." and _exponent(token):
            return word
        names[f"_{len(names)}"] = word or ticked.replace("``", "`")
        return f" _{len(names) - 1} "

    return _TOKEN.sub(swap, text), names


def _exponent(token: re.Match[str]) -> bool:
    return re.match(r"[eE][-+]?\d+\b", token.string[token.start() :]) is not None


def _syntax_hint(source: str, error: Exception) -> str:
    if re.search(r"(?<![=!<>])=(?!=)", source):
        return "write == to compare, and <= or >= for a limit."
    if "too many nested" in str(error):
        return f"it is nested more than {MAX_DEPTH} deep."
    if "<>" in source:
        return 'write != for "not equal".'
    if "never closed" in str(error) or "unterminated" in str(error) or "unmatched" in str(error):
        return "a bracket or quote has no partner."
    return "look for a missing operator, or put backticks round a name with spaces or signs."


def _vet(node: ast.AST, names: dict[str, str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TundishError(f"is nested more than {MAX_DEPTH} deep.")
    if not isinstance(node, _ALLOWED):
        raise TundishError(_HINTS.get(type(node), "uses something that rulesets do not have."))
    if isinstance(node, ast.Call) and not isinstance(node.func, ast.Name):
        raise TundishError("calls something that is not a function. `tundish list` shows them.")
    if isinstance(node, ast.Constant) and not _is_plain(node.value):
        raise TundishError("holds something that is neither a number nor text.")
    if isinstance(node, ast.Attribute):
        if not isinstance(node.value, ast.Name):
            raise TundishError("has a dot that does not follow a table's name.")
        node.attr = names.get(node.attr, node.attr)
    if isinstance(node, ast.Name):
        node.id = names.get(node.id, node.id)
    for child in ast.iter_child_nodes(node):
        _vet(child, names, depth + 1)


def _is_plain(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 1e300)
