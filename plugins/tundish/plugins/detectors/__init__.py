"""The classic detectors, and the adapter for pyod's."""

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.detectors.boxplot import Boxplot
from tundish.plugins.detectors.iforest import IsolationForest
from tundish.plugins.detectors.lof import Lof
from tundish.plugins.detectors.pyod import Pyod


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [Lof, IsolationForest, Boxplot, Pyod]
