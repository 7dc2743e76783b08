"""The built-in miners. They find the same itemsets."""

from collections.abc import Iterable

from tundish import Plugin, hookimpl
from tundish.plugins.miners.eclat import Eclat
from tundish.plugins.miners.fpgrowth import FPGrowth


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [Eclat, FPGrowth]
