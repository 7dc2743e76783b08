"""The general functions of the expression language."""

from collections.abc import Iterable

from tundish import Plugin, hookimpl
from tundish.plugins.functions.blanks import FirstKnown, IsBlank
from tundish.plugins.functions.numbers import Abs, Exp, Ln, Log10, Max, Min, Round, Sqrt, Total
from tundish.plugins.functions.texts import Length, Matches, Year


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    on_numbers = (Abs, Exp, Ln, Log10, Max, Min, Round, Sqrt, Total)
    return (FirstKnown, IsBlank, *on_numbers, Length, Matches, Year)
