"""Copies rows from one text file to another, byte for byte."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tundish.contracts.format import Block, Copier, Mask, Positions
from tundish.plugins.formats.columns import joined
from tundish.plugins.formats.paths import open_target


@dataclass(kw_only=True)
class LineBlock(Block):
    originals: pa.Array
    """Each row's text as it was, with its line break."""
    first_lines: Positions

    def lines(self, positions: Positions) -> Positions:
        return self.first_lines[positions]


class LineCopier(Copier):
    def __init__(self, path: Path, opening: bytes, encoding: str) -> None:
        self._file = open_target(path)
        self._encoding = encoding
        self._put(opening)

    def write(self, block: Block, keep: Mask) -> None:
        assert isinstance(block, LineBlock)
        self._put(joined(block.originals if keep.all() else block.originals.filter(keep)))

    def close(self) -> None:
        self._file.close()

    def _put(self, text: bytes | memoryview) -> None:
        plain = self._encoding == "utf-8"
        self._file.write(text if plain else str(text, "utf-8").encode(self._encoding))
