"""Reads a text file as UTF-8, whatever its encoding or compression, and the same on every pass."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from tundish.contracts.encoding import encoding_of
from tundish.errors import TundishError
from tundish.plugins.formats.paths import locate, rewritten

CHUNK_BYTES = 8 << 20
_GZIP = b"\x1f\x8b"


def line_breaks(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


@dataclass(frozen=True)
class TextFile:
    """A file as it was when opened: what is appended later is not read."""

    path: Path
    name: str
    size: int
    inode: int
    encoding: str = "utf-8"

    @classmethod
    def open(cls, data: str | Path, encoding: str | None) -> "TextFile":
        path, name = locate(data)
        status = path.stat()
        file = cls(path, name, status.st_size, status.st_ino)
        try:
            codec = codecs.lookup(encoding or file._detect_encoding()).name
            "".encode(codec)
        except LookupError:
            raise TundishError(f'There is no text encoding called "{encoding}".') from None
        # Naming the byte order keeps the byte-order mark in the text, and so in the copies.
        if codec in ("utf-16", "utf-32"):
            codec += "-be" if next(file._stored(4), b"")[:1] in (b"\xfe", b"\0") else "-le"
        return replace(file, encoding=codec.removesuffix("-sig"))

    def chunks(self, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        """The text in UTF-8, with its byte-order mark if it has one."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        done = 0
        try:
            for stored in self._stored(size):
                plain = self.encoding == "utf-8" and stored.isascii() and not decoder.getstate()[0]
                chunk = stored if plain else decoder.decode(stored).encode()
                done += len(chunk)
                yield chunk
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self.encoding, "replace").encode()
            raise TundishError(
                f"{self.name}, line {self.line_at(done) + line_breaks(before)}: the byte"
                f" 0x{error.object[error.start]:02X} is not {self.encoding} text."
                " Name the file's encoding with --encoding, such as cp1252 or gb18030."
            ) from None

    def line_at(self, offset: int) -> int:
        """The line of a position in the UTF-8 text. It reads the file again, so is for errors."""
        line, last, chunks = 1, b"", self.chunks(1 << 16)
        while offset > 0 and (chunk := next(chunks, b"")[:offset]):
            line += line_breaks(last + chunk) - line_breaks(last)
            last, offset = chunk[-1:], offset - len(chunk)
        return line

    def _detect_encoding(self) -> str:
        # Only the stretch with the first unusual byte says anything about the encoding.
        for _, stored in zip(range(4), self._stored(CHUNK_BYTES), strict=False):
            if not stored.isascii():
                sample = stored[:65_536] if b"\0" in stored else _unusual_cells(stored)
                return encoding_of(sample)
        return "utf-8"

    def _stored(self, size: int) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_ino != self.inode or status.st_size < self.size:
                raise rewritten(self.name)
            snapshot: Any = _Snapshot(file, self.size, self.name)
            packed = file.peek(2)[:2] == _GZIP
            read = gzip.GzipFile(fileobj=snapshot).read if packed else snapshot.read_lines
            try:
                while stored := read(size):
                    yield stored
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise TundishError(f"{self.name} is damaged or cut short: {error}.") from None


@dataclass
class _Snapshot:
    file: BinaryIO
    left: int
    name: str

    def read(self, size: int) -> bytes:
        wanted = min(size, self.left)
        stored = self.file.read(wanted)
        if len(stored) < wanted:
            raise rewritten(self.name)
        self.left -= wanted
        return stored

    def read_lines(self, size: int) -> bytes:
        """Read on to the end of a line if one is near, which spares the reader two copies."""
        start = self.file.tell()
        self.file.seek(start + size)
        size += self.file.read(4096).find(b"\n") + 1
        self.file.seek(start)
        return self.read(size)


def _unusual_cells(stored: bytes) -> bytes:
    """Each cell beyond ASCII, once. Amid numbers and repeats, Chinese is taken for cp1252."""
    lines = [line for line in stored.splitlines() if not line.isascii()]
    # The last line may end in half a character.
    whole = lines[: min(len(lines) - (len(stored) >= CHUNK_BYTES), 2000)] or lines
    cells = re.split(rb'[,;\t"]', b",".join(whole))
    return b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
