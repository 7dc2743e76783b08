"""Finds the keys of a JSON Lines file, which are its columns."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tundish.errors import TundishError
from tundish.plugins.formats.delimited.records import (
    LONGEST_RECORD,
    last_line_end,
)
from tundish.plugins.formats.jsonlines.uniform import Template
from tundish.plugins.formats.streams import TextFile
from tundish.threads import in_threads

_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_VALUES = {
    pa.bool_(): "true|false",
    pa.int64(): r"-?\d+",
    pa.float64(): r"[-+.\deE]+|NaN",
    pa.string(): r'"(?:[^"\\]|\\.)*"',
}
_MOST_KEYS = 20_000
Keys = Mapping[str, pa.DataType]


def whole_lines(file: TextFile) -> Iterator[bytes]:
    rest = b""
    for at, chunk in enumerate(file.chunks()):
        text = rest + (chunk if at else chunk.removeprefix("\ufeff".encode()))
        end = last_line_end(text, 0, len(text) - text.endswith(b"\r"))
        if len(rest := text[end:]) > LONGEST_RECORD:
            raise TundishError(f"{file.name} has a line longer than {LONGEST_RECORD >> 20} MB.")
        if end:
            yield text[:end]
    if rest:
        yield rest + b"\n"


def find_keys(file: TextFile) -> tuple[Keys, dict[int, Template]]:
    """Every key in the file, since one may first appear on the last line, and its likely type.

    Also gives the template of each piece of `whole_lines` that has one, by the piece's number.
    """
    found: dict[str, set[type]] = {}

    def learn(lines: Sequence[bytes]) -> Keys:
        for line in lines:
            with suppress(ValueError):
                for key, value in decoded(line).items():
                    found.setdefault(key, set()).add(type(value))
            if len(found) > _MOST_KEYS:
                raise TundishError(f"{file.name} has more than {_MOST_KEYS:,} different keys.")
        return {key: _type(types - {type(None)}) for key, types in found.items()}

    head = next(whole_lines(file), b"").split(b"\n", 1000)[:-1]
    keys = learn(head)
    first = next(filter(None, map(bytes.strip, head)), b"")
    if first and (not keys or first == b"{" or first.startswith(b"[")):
        raise TundishError(f"{file.name} is not JSON Lines, which has one {{...}} on each line.")

    def look(text: bytes) -> tuple[Template | None, bytes]:
        template = Template.of(text[: text.find(b"\n")], keys)
        if template and template.fits(text):
            return template, b""
        return None, b"" if _has_only(text, keys) else text

    templates = {}
    for at, (template, unknown) in enumerate(in_threads(look, whole_lines(file))):
        if template:
            templates[at] = template
        elif unknown:
            keys = learn(unknown.splitlines())
    return keys, {at: one for at, one in templates.items() if one.types == list(keys.values())}


def _has_only(text: bytes, keys: Keys) -> bool:
    """Whether all keys are known and have their usual types. It takes a third of a parse."""
    pairs = [
        rf"{re.escape(spelling)}\s*:\s*(?:null|{_VALUES[kind]})"
        for key, kind in keys.items()
        for spelling in {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    ]
    with suppress(pa.ArrowInvalid):  # Too many keys for one pattern.
        pattern = "|".join([r"[\s{},]", *pairs])
        return bool(pc.match_substring_regex(pa.array([text]), f"^(?:{pattern})*$").true_count)
    return False


def _type(types: set[type]) -> pa.DataType:
    if types == {int, float}:
        return pa.float64()
    return _TYPES.get(next(iter(types)), pa.string()) if len(types) == 1 else pa.string()


def decoded(line: str | bytes) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line if isinstance(line, str) else line.decode())
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError("it has no keys")
    return record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("it has the same key twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
