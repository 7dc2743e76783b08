"""A ruleset in the making, and its YAML with the evidence as comments."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from tundish.ruleset.model import FORMAT_VERSION
from tundish.wording import count, figure

_PLAIN = re.compile(r"(?!(?i:null|true|false)$)[^\W\d](?:[\w ./<=+()-]*[\w)])?")


@dataclass
class Guess:
    """Some keys of the ruleset, and what in the table speaks for them."""

    keys: dict[str, Any]
    evidence: list[str] = field(default_factory=list)


@dataclass
class Draft:
    name: str
    rows: int
    read: Guess
    saved_with: dict[str, str]
    """Keys of `read` that are only noted, so that a file saved another way is still read."""
    columns: dict[str, Guess] = field(default_factory=dict)
    key: str | None = None
    tables: dict[str, tuple[str, list[dict[str, Any]]]] = field(default_factory=dict)
    """The column that picks an entry, and the entries."""
    rules: list[Guess] = field(default_factory=list)
    doubted: float = 0
    """The share of new rows that the guesses so far are expected to flag."""

    def add_rule(self, name: str, keys: dict[str, Any], evidence: str, *, sure: bool) -> None:
        wanted = name = re.sub(r"[\W_]+", "-", name).strip("-").lower()
        taken = {rule.keys["name"] for rule in self.rules}
        for number in range(2, len(taken) + 2):
            name = f"{wanted}-{number}" if name in taken else name
        severity = {} if sure else {"severity": "warning"}
        self.rules.append(Guess({"name": name, **keys, **severity}, [evidence]))

    def text(self) -> str:
        lines = [
            _comment(f"Drafted from {count(self.rows, 'row')}. Correct it by what you know."),
            _comment("warn_below and warn_above only warn. Make them min and max to reject rows."),
            f"tundish: {FORMAT_VERSION}",
            f"name: {_flow(self.name)}",
        ]
        if self.key:
            lines.append(f"key: {_flow(self.key)}")
        if reading := self._reading():
            lines += ["", *reading]
        lines += ["", "columns:"]
        for name, column in self.columns.items():
            lines += [f"  {_comment(line)}" for line in column.evidence]
            lines += [f"  {_flow(name)}:", *(f"    {pair}" for pair in _pairs(column.keys))]
        lines += ["", "tables:"] * bool(self.tables)
        for name, (by, entries) in self.tables.items():
            lines += [f"  {_flow(name)}:", f"    by: {_flow(by)}", "    rows:"]
            lines += [f"      - {_flow(entry)}" for entry in entries]
        lines += ["", "rules:"] * bool(self.rules)
        for rule in self.rules:
            lines += [f"  {_comment(line)}" for line in rule.evidence]
            lines.append("  - " + "\n    ".join(_pairs(rule.keys)))
        lines += [
            "",
            "# To look for unusual rows as well, remove the # below.",
            "# detect: default",
        ]
        return "\n".join(lines) + "\n"

    def _reading(self) -> list[str]:
        lines = list(map(_comment, self.read.evidence))
        if self.saved_with:
            lines += [
                _comment(f"The table was saved with {_flow(self.saved_with)}."),
                _comment("Other files may differ, unless you state that under `read`."),
            ]
        return lines + [f"read: {_flow(self.read.keys)}"] * bool(self.read.keys)


def _pairs(keys: dict[str, Any]) -> list[str]:
    return [f"{_flow(key)}: {_flow(value)}" for key, value in keys.items()]


def _flow(value: Any) -> str:
    """A value on one line. Text that YAML might take for anything else gets JSON's quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return figure(value)
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return _printable(json.dumps(value, ensure_ascii=False))


def _comment(text: str) -> str:
    return f"# {_printable(text)}"


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
