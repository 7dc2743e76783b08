"""Tests a plugin against its contract, under any test runner."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tundish.contracts.plugin import Plugin
from tundish.registry import installed
from tundish.testing import detection, formats, learning, reports, rules
from tundish.testing.promises import Trial, require
from tundish.wording import listing

__all__ = ["check_plugin"]

_CHECKS: dict[str, Callable[[Any, Trial], None]] = {
    "rule": rules.check_rule,
    "function": rules.check_function,
    "detector": detection.check_detector,
    "combiner": detection.check_combiner,
    "balancer": learning.check_balancer,
    "miner": learning.check_miner,
    "completer": learning.check_completer,
    "format": formats.check_format,
    "report": reports.check_report,
}


def check_plugin(
    plugin: Plugin | type[Plugin],
    *,
    data: Any = None,
    ruleset: Mapping[str, Any] | None = None,
    arguments: Sequence[str] = (),
) -> None:
    """Try a plugin on simulated data, and raise AssertionError at the first broken promise.

    Args:
        plugin: A class, or an instance if it needs options.
        data: For a format that cannot write, something that it reads. For a rule or function,
            a DataFrame to use instead of the simulated heats.
        ruleset: Sections that a rule or function needs, such as `groups` or `tables`.
        arguments: An expression for each argument of a function, if any column will not do.
    """
    cls = plugin if isinstance(plugin, type) else type(plugin)
    try:
        _check_description(cls)
        needed = [option for option, field in cls.model_fields.items() if field.is_required()]
        require(cls is not plugin or not needed, f"give an instance, as it needs {listing(needed)}")
        instance = plugin() if isinstance(plugin, type) else plugin
        options = instance.model_dump(mode="json", by_alias=True)
        require(cls.model_validate(options) == instance, "its options must survive saving as JSON")
        with _registered(cls), TemporaryDirectory() as folder:
            _CHECKS[cls.kind](instance, Trial(Path(folder), data, ruleset or {}, arguments))
    except Exception as error:
        cause = error if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
        subject = f'{getattr(cls, "kind", "plugin")} "{getattr(cls, "name", cls.__name__)}"'
        raise AssertionError(f"The {subject} breaks its contract: {cause}") from error


def _check_description(cls: type[Plugin]) -> None:
    require(getattr(cls, "kind", None) in _CHECKS, "it must derive from a kind, such as Detector")
    require(str(getattr(cls, "name", "")).isidentifier(), "it needs a `name`, such as my_method")
    require(cls.purpose(), "it needs a docstring, which `tundish list` shows")
    for option, field in cls.model_fields.items():
        require(field.description, f'its option "{option}" needs a Field(description=...)')


@contextmanager
def _registered(cls: type[Plugin]) -> Iterator[None]:
    registry = installed()
    namesakes = [one for one in registry.of() if (one.kind, one.name) == (cls.kind, cls.name)]
    require(set(namesakes) <= {cls}, "an installed plugin already has its name")
    registry.add(cls)
    try:
        yield
    finally:
        if not namesakes:
            registry.remove(cls)
