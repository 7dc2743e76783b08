"""Detectors that draw spheres round the usual rows, with a limit for a chosen false-alarm rate."""

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.plugins.detectors.spheres.dm_svdd import DmSvdd
from tundish.plugins.detectors.spheres.dpc_svdd import DpcSvdd
from tundish.plugins.detectors.spheres.svdd import Svdd


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [Svdd, DpcSvdd, DmSvdd]
