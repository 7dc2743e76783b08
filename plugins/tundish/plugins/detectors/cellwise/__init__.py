"""The detectors of the default detection."""

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.detectors.cellwise.detector import Cellwise
from tundish.plugins.detectors.cellwise.knn import Knn


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [Cellwise, Knn]
