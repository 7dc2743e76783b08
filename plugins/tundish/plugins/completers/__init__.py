"""Models that estimate a missing property."""

from collections.abc import Iterable

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.completers.cotrain import Cotrain
from tundish.plugins.completers.knn import Knn
from tundish.plugins.completers.kriging import Kriging
from tundish.plugins.completers.network import Network
from tundish.plugins.completers.trees import ExtraTrees, Forest


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [Cotrain, ExtraTrees, Forest, Knn, Kriging, Network]
