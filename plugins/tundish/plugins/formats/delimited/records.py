"""Finds where records end in delimited text, following the quoting rules of Arrow's parser.

A quote opens a field only at the field's start. Anywhere else it is a plain character, as in 5".
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from tundish.contracts.format import Mask, Positions

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""
LONGEST_RECORD = 32 << 20
QUOTE, LINE_FEED, RETURN = b'"\n\r'


class UnendingError(Exception):
    """A record never ends. The offset is that of its open quote, or else of its start."""

    def __init__(self, offset: int, *, quoted: bool) -> None:
        self.offset, self.quoted = offset, quoted


def whole_records(chunks: Iterable[bytes], delimiter: str) -> Iterator[bytes]:
    """Regroup text so that every piece ends with a record, and that with a line break."""
    rest, done, newline = b"", 0, b"\n"
    for chunk in chunks:
        text = rest + chunk
        if end := last_record_end(text, delimiter):
            newline = b"\r\n" if text.endswith(b"\r\n", 0, end) else text[end - 1 : end]
            yield text[:end]
        rest, done = text[end:], done + end
        if len(rest) > LONGEST_RECORD:
            break
    opened = [span.start() for span in _quoted(delimiter).finditer(rest) if not span[1]]
    if opened or len(rest) > LONGEST_RECORD:
        raise UnendingError(done + sum(opened), quoted=bool(opened))
    if rest:
        yield rest if rest.endswith(b"\r") else rest + newline


def in_groups(text: bytes, delimiter: str, size: int) -> list[bytes]:
    """Cut whole records into pieces of `size` each."""
    ends = line_ends(text)
    ends = ends[outside(ends - 1, quote_edges(text, delimiter))]
    return [text[start:end] for start, end in pairwise([0, *ends[size - 1 : -1 : size], len(text)])]


def last_record_end(text: bytes, delimiter: str) -> int:
    """Where the last complete record ends, or 0. Usually only the text's tail is looked at."""
    # A final carriage return may be half of a line break.
    end = len(text) - text.endswith(b"\r")
    if (last_quote := text.rfind(b'"', 0, end)) < 0:
        return last_line_end(text, 0, end)
    closing = _surely_outside(delimiter).search(text, max(last_quote - 4096, 0), end)
    for start in (closing.end(), 0) if closing else (0,):
        spans = _quoted(delimiter).finditer(text, start, end)
        edges = [start, *(edge for span in spans for edge in span.span()), end]
        for low, high in zip(edges[-2::-2], edges[::-2], strict=True):
            if found := last_line_end(text, low, high):
                return found
    return 0


def last_line_end(text: bytes, start: int, end: int) -> int:
    feed = text.rfind(b"\n", start, end)
    return max(feed, text.rfind(b"\r", max(start, feed), end)) + 1


def line_ends(text: bytes) -> Positions:
    """The position after each line break: LF, CRLF or CR."""
    codes = np.frombuffer(text, np.uint8)
    breaks = codes == LINE_FEED
    if b"\r" in text:
        returns = np.flatnonzero(codes == RETURN)
        breaks[returns[~breaks[np.minimum(returns + 1, len(codes) - 1)]]] = True
    return np.flatnonzero(breaks) + 1


def quote_edges(text: bytes, delimiter: str) -> Positions:
    """The positions of the quotes that open and close fields, in turn."""
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    # The text ends with a line break, so position -1 stands in for the start of a line.
    if np.isin(codes[quotes[::2] - 1], list(_field_starts(delimiter) + b'"')).all():
        return quotes
    spans = _quoted(delimiter).finditer(text)
    return np.array([at for span in spans for at in (span.start(), span.end() - 1)], np.int64)


def outside(positions: Positions, edges: Positions) -> Mask:
    return np.asarray(np.searchsorted(edges, positions) % 2 == 0)


def sliced(text: bytes, ends: Positions) -> pa.Array:
    """The text as an array of its lines or records, without a copy."""
    offsets = np.concatenate([[0], ends]).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(ends), buffers)


def _field_starts(delimiter: str) -> bytes:
    return b"\r\n" + delimiter.encode() + b"\t" * (delimiter == SPACES)


@cache
def _quoted(delimiter: str) -> re.Pattern[bytes]:
    starts = re.escape(_field_starts(delimiter))
    return re.compile(rb'"(?<![^%b]")(?:[^"]++|"")*+("?)' % starts)


@cache
def _surely_outside(delimiter: str) -> re.Pattern[bytes]:
    """An odd run of quotes in mid-field either closes a field or is plain text."""
    return re.compile(rb'[^"%b]"(?:"")*+(?!")' % re.escape(_field_starts(delimiter)))
