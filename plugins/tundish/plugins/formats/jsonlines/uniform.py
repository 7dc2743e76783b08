"""Reads lines that all spell the same keys in the same order, as a program writes them.

Each value then lies at a known distance from a comma, and is cut out with no parser.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import Positions
from tundish.plugins.formats.delimited.records import LINE_FEED, sliced

_VALUES = {
    pa.bool_(): "true|false",
    pa.int64(): "-?(?:0|[1-9][0-9]{0,17})",
    pa.float64(): r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?",
    pa.string(): r'"[^",\\\x00-\x1f]*"',
}


@dataclass(frozen=True)
class Template:
    """What every line holds besides its values."""

    openings: Sequence[str]
    """The text before each value, from the line's start or the last comma."""
    ending: str
    types: Sequence[pa.DataType]

    @classmethod
    def of(cls, line: bytes, keys: Mapping[str, pa.DataType]) -> "Template | None":
        """From a line that has every key, and no other comma than those between them."""
        cells = line.decode().split(",")
        found = [re.match(r'[ {]*("[^"]*") *: *', cell) for cell in cells]
        with suppress(ValueError):
            if keys and [one and json.loads(one[1]) for one in found] == list(keys):
                json.loads(line)  # Braces must not stand anywhere but at its ends.
                ending = "}\r\n" if line.endswith(b"\r") else "}\n"
                return cls([one[0] for one in found if one], ending, list(keys.values()))
        return None

    def fits(self, text: bytes) -> bool:
        line = ",".join(
            f"{re.escape(opening)}(?:null|{_VALUES[kind]})"
            for opening, kind in zip(self.openings, self.types, strict=True)
        )
        with suppress(pa.ArrowInvalid):  # Too many keys for one pattern.
            whole = sliced(text, np.array([len(text)]))
            return bool(pc.match_substring_regex(whole, f"^(?:{line}{self.ending})*$").true_count)
        return False

    def columns(self, text: bytes) -> list[pa.Array]:
        """The values in text that fits."""
        codes = np.frombuffer(text, np.uint8)
        marks = np.flatnonzero((codes == ord(",")) | (codes == LINE_FEED))
        ends = marks.reshape(-1, len(self.types)).T.copy()
        befores = [np.concatenate([[-1], ends[-1, :-1]]), *ends[:-1]]
        ends[-1] -= len(self.ending) - 1
        return [
            _cut(text, before + 1 + len(opening.encode()), end, kind)
            for before, opening, end, kind in zip(
                befores, self.openings, ends, self.types, strict=True
            )
        ]


def _cut(text: bytes, starts: Positions, ends: Positions, kind: pa.DataType) -> pa.Array:
    """Arrow is shown the stretches between the values as nulls, so that nothing is copied."""
    is_text = kind == pa.string()
    edges, valid = np.empty(2 * len(starts), np.int32), np.zeros(2 * len(starts), bool)
    edges[::2], edges[1::2] = starts + is_text, ends - is_text
    valid[::2] = np.frombuffer(text, np.uint8).take(starts) != ord("n")
    buffers = map(pa.py_buffer, (np.packbits(valid, bitorder="little"), edges, text))
    spaced = pa.Array.from_buffers(pa.string(), len(edges) - 1, list(buffers))
    return spaced.cast(kind).take(np.arange(0, len(edges), 2))
