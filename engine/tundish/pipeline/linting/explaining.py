"""Puts a ruleset into plain words, for someone to sign off."""

from collections.abc import Iterator

from tundish.ruleset.model import ColumnSpec
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.ruleset.scope import RowScope
from tundish.wording import listing


def explain(ruleset: Ruleset) -> str:
    spec, scope = ruleset.spec, RowScope(ruleset.vocabulary, 0, {})
    rules = [rule for rule in ruleset.rules if rule.stage != "read"]
    sections = {
        "The columns": [_column(name, ruleset.columns[name]) for name in spec.columns]
        + [
            f"{name}: any of {listing(group.columns)}, in {group.unit}."
            for name, group in spec.groups.items()
        ],
        "Worked out from them": [
            f"{name} is {' '.join(one.value.split())}." for name, one in spec.derived.items()
        ],
        "Rules that reject a row": [_rule(r, scope) for r in rules if r.spec.severity == "error"],
        "Rules that only warn": [_rule(r, scope) for r in rules if r.spec.severity != "error"],
        **{
            f"The table {name}, by {listing(table.by)}": [
                ", ".join(f"{header} {cell}" for header, cell in entry.cells.items() if cell)
                for entry in table.entries
            ]
            for name, table in ruleset.vocabulary.tables.items()
        },
        "Known exceptions": [
            f"{', '.join(one.key)} may fail {one.rule} with {one.value or 'a blank'}: {one.reason}"
            for one in spec.accept
        ],
        "The table as a whole": list(_overall(ruleset)),
    }
    parts = ("\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)
    return "\n\n".join([f"{spec.name}. {spec.description}".strip(), *parts])


def _column(name: str, column: ColumnSpec) -> str:
    facts = [
        column.held + (f" in {column.unit}" if column.unit else ""),
        "may be absent" if column.optional else "",
        f"also headed {listing(column.aliases, 'or', most=4)}" if column.aliases else "",
    ]
    return f"{name}: {'; '.join(filter(None, facts))}. {column.description}".strip()


def _rule(rule: NamedRule, scope: RowScope) -> str:
    spec = rule.spec
    when = f"Where {scope.in_words(spec.when)}, " if spec.when else ""
    share = spec.max_failure_rate
    allowance = f" Up to {share * 100:g}% of the rows may fail this." if share else ""
    return f"{when}{rule.check.describe(scope)}.{allowance} [{rule.name}]"


def _overall(ruleset: Ruleset) -> Iterator[str]:
    spec = ruleset.spec
    most = (
        f"over {spec.max_failure_rate * 100:g}% of its rows are"
        if spec.max_failure_rate
        else "any row is"
    )
    yield f"It fails if {most} rejected{'' if spec.allow_empty else ', or if it has no rows'}."
    if detection := spec.detect:
        within = f" within each {listing(detection.grouping)}" if detection.grouping else ""
        fate = "are rejected" if detection.severity == "error" else "get a warning"
        yield f"Rows that are unusual{within} {fate} (by {listing(detection.plugins()[0])})."
