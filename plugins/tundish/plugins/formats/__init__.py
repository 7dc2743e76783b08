"""The built-in formats."""

from collections.abc import Iterable

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.formats.delimited import Csv
from tundish.plugins.formats.frames import Frames


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [Frames, Csv]
