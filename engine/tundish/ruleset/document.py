"""Reads YAML into plain values that remember the file and line they came from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent

from tundish.contracts.encoding import encoding_of
from tundish.errors import RulesetError

MAX_BYTES = 1_000_000
MAX_NODES = 200_000
MAX_DEPTH = 30

_NULLS = {"", "~", "null", "Null", "NULL"}
_NUMBER = re.compile(r"[-+]?(\d{1,18}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int = 0
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True, order=True)
class Mistake:
    place: Place
    message: str

    def __str__(self) -> str:
        excerpt = f"\n{self.place.line:>4} | {self.place.text[:160]}" if self.place.text else ""
        return f"{self.place}: {self.message}{excerpt}"


class MistakesError(RulesetError):
    """Every mistake found in a ruleset, each with its place."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(set(mistakes))
        super().__init__("\n".join(map(str, self.mistakes)))


class Section(dict[str, Any]):
    """A mapping, and the place of each key."""

    def __init__(self) -> None:
        self.places: dict[Any, Place] = {}

    def put(self, key: str, value: Any, place: Place) -> None:
        self[key], self.places[key] = value, place


class Items(list[Any]):
    """A list, and the place of each item."""

    def __init__(self) -> None:
        self.places: dict[Any, Place] = {}

    def put(self, value: Any, place: Place) -> None:
        self.places[len(self)] = place
        self.append(value)


def place_of(node: Any, path: Iterable[Any], fallback: Place) -> Place:
    """The place of the deepest part of `path` that exists."""
    for step in path:
        if step not in getattr(node, "places", ()):
            break
        fallback, node = node.places[step], node.get(step) if isinstance(node, dict) else node[step]
    return fallback


def located(value: Any, place: Place) -> Any:
    """Give one place to everything in a ruleset that came from no file."""
    if isinstance(value, Mapping):
        section = Section()
        for key, item in value.items():
            section.put(str(key), located(item, place), place)
        return section
    if isinstance(value, list | tuple):
        items = Items()
        for item in value:
            items.put(located(item, place), place)
        return items
    return value


def read_document(path: Path, name: str) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise MistakesError([Mistake(Place(name), "is over 1 MB. Keep long tables in a CSV file.")])
    try:
        stored = path.read_bytes()
        text = stored.decode("ascii" if stored.isascii() else encoding_of(stored)).replace(
            "\xa0", " "
        )
    except UnicodeError:
        raise MistakesError([Mistake(Place(name), "is not text. Save it as UTF-8.")]) from None
    builder = _Builder(name, text.splitlines())
    try:
        return builder.build(YAML(typ="safe", pure=True).parse(text))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        began = (
            f" ({error.context} from line {error.context_mark.line + 1})"
            if error.context_mark
            else ""
        )
        advice = "Check the indentation (spaces, not tabs), and put quotes round text with : or #."
        message = f"is not valid YAML: {error.problem}{began}. {advice}"
        raise MistakesError([Mistake(builder.place(mark.line), message)]) from None
    except (YAMLError, AssertionError, ValueError) as error:
        raise MistakesError([Mistake(Place(name), f"is not valid YAML: {error}")]) from None


class _Builder:
    """Builds from parser events, so that limits apply before anything large exists."""

    def __init__(self, name: str, lines: list[str]) -> None:
        self._name, self._lines = name, lines
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0

    def place(self, index: int) -> Place:
        text = self._lines[index].rstrip() if index < len(self._lines) else ""
        return Place(self._name, index + 1, text)

    def build(self, events: Iterable[Any]) -> Any:
        kinds = AliasEvent | ScalarEvent | CollectionStartEvent | CollectionEndEvent
        self._events = (event for event in events if isinstance(event, kinds))
        documents = [(event, self._node(event, 0)) for event in self._events]
        documents = [(event, document) for event, document in documents if document is not None]
        if len(documents) > 1:
            raise self._mistake(
                documents[1][0], "starts a second document. A file holds one ruleset."
            )
        return documents[0][1] if documents else None

    def _node(self, event: Any, depth: int) -> Any:
        before = self._nodes
        if depth > MAX_DEPTH:
            raise self._mistake(event, f"is nested more than {MAX_DEPTH} deep.")
        if isinstance(event, AliasEvent):
            if event.anchor not in self._anchors:
                raise self._mistake(
                    event, f"uses *{event.anchor} before it is complete or defined."
                )
            value, size = self._anchors[event.anchor]
        elif isinstance(event, ScalarEvent):
            value, size = event.value if event.style else _plain(event.value), 1
        else:
            is_mapping = type(event).__name__.startswith("Mapping")
            value, size = self._section(depth) if is_mapping else self._items(depth), 1
        self._nodes += size
        if self._nodes > MAX_NODES:
            raise self._mistake(event, f"has more than {MAX_NODES:,} values, counting aliases.")
        if event.anchor and not isinstance(event, AliasEvent):
            self._anchors[event.anchor] = value, self._nodes - before
        return value

    def _items(self, depth: int) -> Items:
        items = Items()
        while not isinstance(event := next(self._events), CollectionEndEvent):
            items.put(self._node(event, depth + 1), self.place(event.start_mark.line))
        return items

    def _section(self, depth: int) -> Section:
        section = Section()
        while not isinstance(event := next(self._events), CollectionEndEvent):
            if not isinstance(event, ScalarEvent):
                raise self._mistake(
                    event, "has a bracket where a name should be. Put quotes round it."
                )
            if event.value in section:
                first = section.places[event.value].line
                raise self._mistake(event, f'repeats "{event.value}" from line {first}.')
            value = self._node(next(self._events), depth + 1)
            section.put(event.value, value, self.place(event.start_mark.line))
        if isinstance(shared := section.get("<<"), Section):
            del section["<<"]
            for key in (key for key in shared if key not in section):
                section.put(key, shared[key], shared.places[key])
        return section

    def _mistake(self, event: Any, message: str) -> MistakesError:
        return MistakesError([Mistake(self.place(event.start_mark.line), message)])


def _plain(text: str) -> Any:
    """A number only if it prints back the same, so that `010` and `0.20` keep their digits."""
    if text in _NULLS:
        return None
    if text in ("true", "false", "True", "False"):
        return text.lower() == "true"
    number = as_number(text)
    return number if str(number) == text else text


def as_number(value: Any) -> Any:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return value
