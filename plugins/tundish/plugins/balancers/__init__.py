"""The built-in balancers."""

from collections.abc import Iterable

from tundish import Plugin, hookimpl
from tundish.plugins.balancers.cluster_smote import ClusterSmote
from tundish.plugins.balancers.hybrid import Hybrid
from tundish.plugins.balancers.key_rule import KeyRule
from tundish.plugins.balancers.random import Random


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [Hybrid, KeyRule, ClusterSmote, Random]
