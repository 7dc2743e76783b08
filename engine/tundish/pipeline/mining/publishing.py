"""Writes the files of a mining run, among them the ruleset that `check` takes back."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tundish.contracts.plugin import answering
from tundish.contracts.report import Report
from tundish.pipeline.loading import Table
from tundish.pipeline.mining.labelled import written
from tundish.registry import installed
from tundish.results.mine import MinedRule, MineResult
from tundish.ruleset.model import FORMAT_VERSION
from tundish.table.conventions import GUESSED_BLANKS
from tundish.table.outputs import Outputs
from tundish.table.roles import holds_numbers

_FILES = ("rules.csv", "ruleset.yaml", "predictions.csv", "report.html")


def publish(
    result: MineResult, header: dict[str, Any], out: Path, inputs: Sequence[Path]
) -> list[Path]:
    with Outputs(out, inputs=inputs, replaces=_FILES) as files:
        files.table("rules.csv", result.frame)
        if result.failure_rules:
            taken = {rule.get("name") for rule in header.get("rules", ())}
            warnings = [_warning(rule, result.label, taken) for rule in result.failure_rules]
            yaml = YAML(pure=True)
            yaml.width = 10_000
            document = header | {"rules": [*header.get("rules", ()), *warnings]}
            yaml.dump(document, files.path("ruleset.yaml"))
        if result.predictions is not None:
            files.table("predictions.csv", result.predictions)
        for report in installed().of(Report):
            if report.job == "mine":
                with answering(report):
                    report().write(result, files.path(report.file_name))
        return [out / name for name in files.names]


def ruleset_header(
    table: Table, used: Sequence[str], rules: Any, out: Path, **read: str | None
) -> dict[str, Any]:
    """All that `check` needs to read the `used` columns as they were read here.

    The decimal mark is left open, since later tables may come from another export.
    """
    header: dict[str, Any] = {"tundish": FORMAT_VERSION}
    if isinstance(rules, str | os.PathLike):
        is_file = Path(rules).is_file()
        header["extends"] = (
            os.path.relpath(Path(rules).resolve(), out.resolve()) if is_file else rules
        )
    elif table.ruleset:
        header |= json.loads(json.dumps(table.ruleset.document))
    header["name"] = f"{Path(table.name).stem}-failures"
    if stated := {key: value for key, value in read.items() if value}:
        header["read"] = header.get("read", {}) | stated
    declared = {*table.ruleset.columns, *table.ruleset.spec.derived} if table.ruleset else ()
    if columns := {name: _column(table, name) for name in used if name not in declared}:
        header["columns"] = header.get("columns", {}) | columns
    return header


def _column(table: Table, name: str) -> dict[str, Any]:
    column = table.frame[name]
    if not holds_numbers(column):
        return {"type": "boolean" if column.dtype.kind == "b" else "text"}
    spellings = {
        str(cell).strip() for cell in written(table, name)[column.isna()].dropna().unique()
    }
    blanks = [spelling for spelling in GUESSED_BLANKS if spelling in spellings]
    return {"type": "number"} | ({"blank": blanks} if blanks else {})


def _warning(rule: MinedRule, label: str, taken: set[str]) -> dict[str, str]:
    message = (
        f"{rule.words}; {label} was {rule.then} in {rule.hits:,} of {rule.matches:,} such rows"
        f" ({rule.percent})"
    )
    name = rule.name
    while name in taken:
        name += "b"
    return {
        "name": name,
        "check": f"not ({rule.when})",
        "severity": "warning",
        "message": message.replace("{", "{{").replace("}", "}}"),
    }
