import pickle
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from tundish.contracts.format import Layout, Request
from tundish.table.sources import open_source


@dataclass
class Read:
    source: object
    rows: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    flaws: list = field(default_factory=list)
    blocks: list = field(default_factory=list)

    @property
    def headers(self):
        return list(self.source.headers)

    def column(self, at):
        cells = [cell for block in self.blocks for cell in block.cells[at].values.to_pylist()]
        return [None if pd.isna(cell) else cell for cell in cells]

    def copy(self, path, keep=lambda row: True):
        done = 0
        with closing(self.source.copier(path)) as copier:
            for block in self.blocks:
                copier.write(block, np.array([keep(done + at) for at in range(block.rows)], bool))
                done += block.rows
        return path


@pytest.fixture(scope="session")
def read():
    """Read a whole table as the engine would, sending each part through pickle."""

    def call(data, types=(), *, block_rows=None, decimal=".", **layout):
        with closing(open_source(data, Layout(**layout))) as source:
            found, before, file = Read(source), 0, None
            for part in source.parts(Request(dict(enumerate(types)), decimal, block_rows)):
                block = pickle.loads(pickle.dumps(part))()
                before, file = before * (block.file == file), block.file
                every = np.arange(block.rows)
                columns = block.written(every, range(len(source.headers)))
                found.flaws += [(len(found.rows) + f.position, f.rule) for f in block.flaws]
                texts = (column.fill_null("").to_pylist() for column in columns)
                found.rows += map(list, zip(*texts, strict=True))
                found.lines += (block.lines(every) + before).tolist()
                found.blocks.append(block)
                before += block.line_count
        return found

    return call
