"""Picks the rules that apply to one table."""

from tundish.ruleset.compiling import type_rule
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.table.reader import Reader


def rules_for(ruleset: Ruleset, reader: Reader) -> list[NamedRule]:
    """Drop the checks of ignored and absent optional columns; add one for each guessed type."""
    expected, ignored = {*reader.bindings, *reader.missing}, set(reader.ignored)
    parts = {member for members in ruleset.vocabulary.groups.values() for member in members}
    kept = [
        rule
        for rule in ruleset.rules
        if (rule.column is None or rule.column in expected)
        and not (ignored - parts) & set(rule.inputs)
    ]
    # A guess must never reject a row.
    guessed = [
        type_rule(name, binding.reading.type, "warning")
        for name, binding in reader.bindings.items()
        if binding.guessed and binding.reading.type != "text"
    ]
    return kept + guessed
