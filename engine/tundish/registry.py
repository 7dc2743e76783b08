"""Finds the installed plugins, and builds one from its name and options."""

import logging
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from typing import Any

import pluggy
from pydantic import ValidationError

from tundish.contracts import plugin as hooks
from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError
from tundish.wording import did_you_mean, listing

Choice = str | Mapping[str, Mapping[str, Any] | None]
"""How users pick a plugin: `lof`, or `{iforest: {trees: 200}}`."""

log = logging.getLogger(__name__)


class Registry:
    """The plugins of every package that loads, and the failures of those that do not."""

    def __init__(self, points: Iterable[EntryPoint] = ()) -> None:
        self.broken: dict[str, str] = {}
        self._plugins: dict[tuple[str, str], list[type[Plugin]]] = {}
        self._origins: dict[type[Plugin], EntryPoint] = {}
        for point in points:
            self._load(point)

    def add(self, plugin: type[Plugin]) -> None:
        """Register a class that is not installed, as in a notebook or a test."""
        namesakes = self._plugins.setdefault((plugin.kind, plugin.name), [])
        if plugin not in namesakes:
            namesakes.append(plugin)

    def remove(self, plugin: type[Plugin]) -> None:
        del self._plugins[plugin.kind, plugin.name]

    def of(self, base: Any = Plugin) -> list[Any]:
        """Every plugin that derives from `base`."""
        found = [plugin for namesakes in self._plugins.values() for plugin in namesakes]
        return [plugin for plugin in found if issubclass(plugin, base)]

    def find(self, kind: str, name: str) -> type[Any]:
        namesakes = self._plugins.get((kind, name), [])
        if len(namesakes) > 1:
            packages = listing(self.origin(plugin)[0] for plugin in namesakes)
            raise TundishError(f'The {kind} "{name}" comes from both {packages}. Uninstall one.')
        if not namesakes:
            known = sorted(other for other_kind, other in self._plugins if other_kind == kind)
            failures = "".join(f"\n{p} failed to load: {why}" for p, why in self.broken.items())
            raise TundishError(
                f'There is no {kind} "{name}".{did_you_mean(name, known)}'
                f" Installed: {listing(known, most=40)}.{failures}"
            )
        return namesakes[0]

    def create(self, kind: str, choice: Choice) -> Any:
        """Build a plugin from what the user wrote, or say what is wrong with that."""
        if isinstance(choice, str):
            choice = {choice: None}
        if not isinstance(choice, Mapping) or len(choice) != 1:
            raise TundishError(f"Give a {kind} as a name, or as {{name: {{option: value}}}}.")
        [(name, options)] = choice.items()
        plugin = self.find(kind, name)
        try:
            return plugin.model_validate(options or {})
        except ValidationError as error:
            faults = (describe_fault(fault, plugin.model_fields) for fault in error.errors())
            raise TundishError(f'The {kind} "{name}" {" It ".join(faults)}') from None

    def origin(self, plugin: type[Plugin]) -> tuple[str, str]:
        """The package that a plugin comes from, and its version."""
        point = self._origins.get(plugin)
        if point is None or point.dist is None:
            return plugin.__module__, ""
        return _name_and_version(point.dist)

    def _load(self, point: EntryPoint) -> None:
        # A manager each, because pluggy abandons a whole hook call at the first exception.
        manager = pluggy.PluginManager("tundish")
        manager.add_hookspecs(hooks)
        try:
            manager.register(point.load())
            answers = manager.hook.tundish_plugins()
            if not answers:
                raise LookupError("it has no function tundish_plugins marked with @hookimpl")
            for plugin in (plugin for answer in answers for plugin in answer):
                self.add(plugin)
                self._origins[plugin] = point
        except (Exception, SystemExit) as error:
            log.debug("Entry point %s failed to load", point.value, exc_info=True)
            self.broken[point.value] = f"{type(error).__name__}: {error}"


@cache
def _name_and_version(package: Distribution) -> tuple[str, str]:
    facts = package.metadata
    return facts["Name"], facts["Version"]


def describe_fault(fault: Mapping[str, Any], options: Iterable[str]) -> str:
    """One of pydantic's errors as the rest of a sentence: `has an unknown option "x".`"""
    key = next((part for part in fault["loc"] if isinstance(part, str)), "")
    if fault["type"] == "extra_forbidden":
        known = list(options)
        takes = listing(known, most=40) or "no options"
        return f'has an unknown option "{key}".{did_you_mean(key, known)} It takes {takes}.'
    if fault["type"] == "missing":
        return f'needs "{key}".'
    why = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if fault["type"] in ("model_type", "dict_type"):
        why = "it should be a set of `key: value` lines"
    if not key:
        return f"is not right: {why.rstrip('.')}."
    return f'has a bad "{key}" ({str(fault["input"])[:60]}): {why.rstrip(".")}.'


@cache
def installed() -> Registry:
    """The registry of everything installed."""
    return Registry(entry_points(group="tundish"))
