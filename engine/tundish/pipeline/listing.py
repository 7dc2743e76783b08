"""Lists the installed plugins, their options, and the bundled rulesets."""

from pydantic_core import to_jsonable_python

from tundish.contracts.function import Function
from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError
from tundish.registry import installed
from tundish.results.listing import Entry, Listing, Option
from tundish.ruleset.document import read_document
from tundish.ruleset.inheritance import bundled_names, find_ruleset
from tundish.wording import did_you_mean


def list(only: str | None = None) -> Listing:
    """Everything installed, or just one kind or one name."""
    entries = [*map(_plugin_entry, installed().of(Plugin)), *map(_ruleset_entry, bundled_names())]
    chosen = [e for e in entries if only in (None, e.kind, f"{e.kind}s", e.name)]
    if not chosen:
        known = [name for entry in entries for name in (entry.kind, entry.name)]
        raise TundishError(f'Nothing installed is called "{only}".{did_you_mean(str(only), known)}')
    return Listing(
        sorted(chosen, key=lambda e: (e.kind, e.name)), installed().broken, detailed=bool(only)
    )


def _plugin_entry(plugin: type[Plugin]) -> Entry:
    options = [
        Option(
            field.alias or name,
            None
            if field.is_required()
            else to_jsonable_python(field.get_default(call_default_factory=True)),
            field.description or "",
        )
        for name, field in plugin.model_fields.items()
    ]
    usage = plugin.usage() if issubclass(plugin, Function) else plugin.name
    return Entry(
        plugin.kind, plugin.name, usage, plugin.purpose(), installed().origin(plugin)[0], options
    )


def _ruleset_entry(name: str) -> Entry:
    description = read_document(find_ruleset(name), name).get("description", "")
    return Entry("ruleset", name, name, " ".join(description.split()), "tundish", ())
