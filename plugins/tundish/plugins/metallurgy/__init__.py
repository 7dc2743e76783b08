"""What the bundled rulesets know about metals."""

from collections.abc import Iterable

from tundish import Plugin, hookimpl
from tundish.plugins.metallurgy.composition_sum import CompositionSum
from tundish.plugins.metallurgy.liquidus import Liquidus
from tundish.plugins.metallurgy.names import AlloyName, BaseInName, SeriesInName
from tundish.plugins.metallurgy.series import AlloySeries, BaseMetal, SeriesAgrees
from tundish.plugins.metallurgy.weights import WeightPercent


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    from_names = (AlloyName, BaseInName, SeriesInName, SeriesAgrees)
    return (CompositionSum, BaseMetal, AlloySeries, Liquidus, WeightPercent, *from_names)
