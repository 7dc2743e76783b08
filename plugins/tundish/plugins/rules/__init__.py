"""The general kinds of check."""

from collections.abc import Iterable

from tundish import Plugin, hookimpl
from tundish.plugins.rules.condition import Condition
from tundish.plugins.rules.limits import TableLimits
from tundish.plugins.rules.presence import Readable, Required
from tundish.plugins.rules.range import Range
from tundish.plugins.rules.rare import NotRare
from tundish.plugins.rules.sum import Sum
from tundish.plugins.rules.table import BlankShare, RowCount
from tundish.plugins.rules.text import Length, Never, Pattern, Values
from tundish.plugins.rules.unique import Unique


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    on_cells = (Readable, Required, Range, Values, Never, Pattern, Length)
    return (*on_cells, Condition, Sum, TableLimits, Unique, NotRare, RowCount, BlankShare)
