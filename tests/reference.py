"""Writes docs/reference.md from the models and the registry: `python -m tests.reference`."""

import json
from pathlib import Path

from tundish import installed
from tundish.detection.spec import Detection
from tundish.ruleset import model

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"
INTRODUCTION = """# Reference

Every ruleset key, kind of rule, function and plugin option. To learn the format, start with
[the guide](first-ruleset.md). `python -m tests.reference` writes this page from the code.
"""
SECTIONS = {
    "The file": model.RulesetSpec,
    "`read`": model.ReadSpec,
    "`columns`": model.ColumnSpec,
    "`groups`": model.GroupSpec,
    "`tables`": model.TableSpec,
    "`derived`": model.DerivedSpec,
    "`rules`": model.RuleSpec,
    "`detect`": Detection,
    "`accept`": model.AcceptSpec,
    "`examples`": model.ExampleSpec,
}


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    cells = ((cell.replace("|", "\\|") for cell in line) for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def default(field):
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, "", (), [], {}):
        return ""
    return f"`{json.dumps(field.default, ensure_ascii=False, default=str)}`"


def keys(owner):
    fields = owner.model_fields.items()
    rows = [[f"`{name}`", default(field), field.description or ""] for name, field in fields]
    return [table(["Key", "Default", "Meaning"], rows)] if rows else []


def blocks():
    yield INTRODUCTION
    for title, owner in SECTIONS.items():
        yield from (f"## {title}\n", f"{owner.__doc__}\n", *keys(owner))
    ours = [one for one in installed().of() if one.__module__.startswith("tundish.")]
    for kind in dict.fromkeys(["rule", "function", *sorted(one.kind for one in ours)]):
        plugins = sorted((one for one in ours if one.kind == kind), key=lambda one: one.name)
        yield "## Kinds of rule\n" if kind == "rule" else f"## {kind.capitalize()}s\n"
        if kind == "function":
            rows = [[f"`{one.usage()}`", ", ".join(one.takes), one.purpose()] for one in plugins]
            yield table(["Function", "Takes", "Meaning"], rows)
            continue
        for plugin in plugins:
            yield from (f"### `{plugin.name}`\n", f"{plugin.purpose()}\n", *keys(plugin))


def reference():
    return "\n".join(blocks())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
