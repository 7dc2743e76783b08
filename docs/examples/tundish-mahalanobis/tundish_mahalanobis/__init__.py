"""Announces this package's plugins to Tundish."""

from tundish import Plugin, hookimpl
from tundish_mahalanobis.combiner import Seconded
from tundish_mahalanobis.detector import Mahalanobis


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [Mahalanobis, Seconded]
