"""The built-in combiners."""

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.combiners.average import Average
from tundish.plugins.combiners.vote import Vote


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [Vote, Average]
