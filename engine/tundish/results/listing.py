"""What is installed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from textwrap import fill
from typing import Any

_WIDTH, _MARGIN = 100, 24


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    description: str

    def __str__(self) -> str:
        return (
            self.name
            if self.default in (None, [], {})
            else f"{self.name}: {json.dumps(self.default)}"
        )


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    usage: str
    purpose: str
    package: str
    options: Sequence[Option]


@dataclass(frozen=True)
class Listing:
    entries: Sequence[Entry]
    broken: Mapping[str, str]
    """The entry points that failed to load, and why."""
    detailed: bool

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield "Plugins and rulesets" + (
            "" if self.detailed else ". `tundish list NAME` explains options."
        )
        for kind, entries in groupby(self.entries, lambda entry: entry.kind):
            yield f"\n{kind.capitalize()}s"
            for entry in entries:
                origin = "" if entry.package == "tundish" else f" (from {entry.package})"
                yield _hanging(f"  {entry.usage}", entry.purpose + origin)
                if self.detailed:
                    yield from (_hanging(f"    {one}", one.description) for one in entry.options)
                elif entry.options:
                    yield _hanging("", "{" + ", ".join(map(str, entry.options)) + "}")
        for point, why in self.broken.items():
            yield f"\n{point} failed to load: {why}"


def _hanging(term: str, text: str) -> str:
    body = fill(text, _WIDTH, initial_indent=" " * _MARGIN, subsequent_indent=" " * _MARGIN)
    return term + body[len(term) :] if len(term) < _MARGIN - 1 else f"{term}\n{body}"
