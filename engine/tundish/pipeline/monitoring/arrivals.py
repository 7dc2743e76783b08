"""Reads lines from a pipe without waiting for more than has arrived."""

import codecs
import io
from collections.abc import Iterator

from tundish.errors import TundishError

LONGEST_LINE = 500_000
_CHUNK_BYTES = 1 << 18


def arrivals(stream: io.BufferedIOBase, encoding: str | None) -> Iterator[list[str]]:
    """The whole lines of each read. One that is too long is cut just past `LONGEST_LINE`.

    With no `encoding`, bytes that are not UTF-8 are kept as surrogates, for the format to decode.
    """
    try:
        plain = codecs.getincrementaldecoder(encoding or "utf-8-sig")("surrogateescape")
    except LookupError:
        raise TundishError(f'There is no text encoding called "{encoding}".') from None
    decoder, rest = io.IncrementalNewlineDecoder(plain, translate=True), ""
    while chunk := stream.read1(_CHUNK_BYTES):
        *lines, rest = (rest + decoder.decode(chunk)).split("\n")
        rest = rest[: LONGEST_LINE + 1]
        if lines:
            yield lines
    if rest := rest + decoder.decode(b"", final=True).rstrip("\n"):
        yield [rest]
