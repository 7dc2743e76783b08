"""Functions of text and dates."""

import numpy as np
import pyarrow.compute as pc

from tundish import Function, TundishError
from tundish.contracts.values import Numbers, Texts, Truths
from tundish.plugins.rules.text import match_whole


class Matches(Function):
    """Whether the whole text matches a regular expression."""

    name = "matches"
    takes = ("text", "text")

    def call(self, text: Texts, pattern: Texts) -> Truths:
        if len(pattern.labels) != 1:
            raise TundishError("needs the pattern in quotes.")
        return match_whole(text, pattern.labels[0].as_py())


class Length(Function):
    """The number of characters."""

    name = "len"
    takes = ("text",)

    def call(self, text: Texts) -> Numbers:
        return Numbers.of(text.spread(pc.utf8_length(text.labels), np.nan))


class Year(Function):
    """The year of a date."""

    name = "year"
    takes = ("date",)

    def call(self, date: Numbers) -> Numbers:
        years = np.floor(date.low).astype("M8[D]").astype("M8[Y]").astype(np.int64) + 1970
        return Numbers.of(np.where(date.known, years, np.nan))
