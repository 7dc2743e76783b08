"""Checks on how a cell is spelled."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from tundish import TundishError
from tundish.contracts.rule import Scope, Word, Words
from tundish.contracts.values import Numbers, Texts, Truths
from tundish.plugins.rules.cellular import CellRule
from tundish.wording import count, listing

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]")


def match_whole(texts: Texts, pattern: str) -> Truths:
    """By RE2, whose time grows only with the text's length, whatever the pattern."""
    pattern = _TOKEN.sub(_with_any_letter, pattern)
    try:
        # pyarrow compiles no pattern for an empty column, and a ruleset is tried on one.
        pc.match_substring_regex(pa.array([""]), pattern)
        return texts.test(lambda labels: pc.match_substring_regex(labels, f"^(?:{pattern})$"))
    except pa.ArrowInvalid as error:
        why = str(error).removeprefix("Invalid regular expression: ")
        raise TundishError(
            f"has a pattern that cannot be used ({why})."
            " Patterns have no look-ahead, look-behind or back-references."
        ) from None


def _with_any_letter(token: re.Match[str]) -> str:
    """To RE2, `\\w` is only ASCII."""
    letters = r"\pL\pN_"
    return (
        f"[{letters}]"
        if token[0] == r"\w"
        else re.sub(r"\\.", lambda e: letters if e[0] == r"\w" else e[0], token[0])
    )


def _among(scope: Scope, name: str, values: Sequence[str]) -> Truths:
    column = scope[name]
    if isinstance(column, Numbers) and not column.is_date:
        try:
            numbers = [float(value) for value in values]
        except ValueError:
            raise TundishError(f"lists text, but {name} holds numbers.") from None
        return Truths.of(np.isin(column.low, numbers), column.low == column.high)
    texts = scope.texts(name)
    fold = (lambda labels: labels) if texts.cased else pc.utf8_lower
    return texts.test(lambda labels: pc.is_in(fold(labels), fold(pa.array(values))))


class Values(CellRule):
    """Each cell is one of the allowed values, in any letter case."""

    name = "values"

    values: Words = Field(min_length=1, description="The allowed values.")

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        return _among(scope, name, self.values)

    def expected(self, scope: Scope, name: str) -> str:
        return listing(self.values, "or")


class Never(CellRule):
    """No cell is one of these values, such as a sensor's failure code."""

    name = "never"
    repairable = False

    never: Words = Field(min_length=1, description="The forbidden values.")

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        return ~_among(scope, name, self.never)

    def expected(self, scope: Scope, name: str) -> str:
        return f"other than {listing(self.never, 'or')}"


class Pattern(CellRule):
    """Each cell matches a regular expression from start to end."""

    name = "pattern"

    pattern: Word = Field(description="Such as H[0-9]+.")

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        return match_whole(scope.texts(name), self.pattern)

    def expected(self, scope: Scope, name: str) -> str:
        return self.pattern

    def demand(self, scope: Scope, name: str) -> str:
        return f"must match {self.pattern}"


class Length(CellRule):
    """Each cell has so many characters."""

    name = "length"
    keys = ("min_length", "max_length")

    min_length: int | None = Field(None, ge=0, description="The fewest characters.")
    max_length: int | None = Field(None, ge=0, description="The most characters.")

    def judge_cells(self, scope: Scope, name: str) -> Truths:
        texts = scope.texts(name)
        lengths = texts.spread(pc.utf8_length(texts.labels), 0)
        most = lengths if self.max_length is None else self.max_length
        return Truths.of((lengths >= (self.min_length or 0)) & (lengths <= most), texts.known)

    def expected(self, scope: Scope, name: str) -> str:
        if self.max_length is None:
            return f"at least {count(self.min_length or 0, 'character')} long"
        start = "" if self.min_length == self.max_length else f"{self.min_length or 0} to "
        return f"{start}{count(self.max_length, 'character')} long"
