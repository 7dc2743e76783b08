"""Reads a table or a query once, into a temporary file, so that every pass sees the same rows."""

import datetime as dt
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from tundish.contracts.format import Block, Cells, Copier, Part, Positions, Request, Source
from tundish.errors import TundishError
from tundish.plugins.formats.columns import as_requested, as_text, from_pandas, to_frame, whole
from tundish.plugins.formats.delimited.writing import CsvCopier
from tundish.plugins.formats.paths import spooling
from tundish.plugins.formats.sql import postgres
from tundish.plugins.formats.sql.connecting import Database, run
from tundish.progress import track
from tundish.wording import did_you_mean, listing

Rows: TypeAlias = pa.Table | np.ndarray
"""PostgreSQL's text for each cell, or the objects that another driver gave."""

_QUERY = re.compile(r"(?i)[(\s]*(select|with|values)[\s(*]")
_BLOCK_CELLS = 500_000
_TYPES = {
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([Decimal]): pa.float64(),
    frozenset([dt.date]): pa.date32(),
    frozenset([dt.datetime]): pa.timestamp("us"),
}


@dataclass(kw_only=True)
class SqlSource(Source):
    database: Database
    declared: Sequence[str] | None
    """The columns' types in the database's own words, where it tells them."""
    spool: IO[bytes]
    offsets: Sequence[int]

    def parts(self, request: Request) -> Iterator[Part]:
        for offset in self.offsets:
            self.spool.seek(offset)
            rows = pickle.load(self.spool)  # Our own file, which has no name on disk.
            step = request.block_rows or len(rows)
            for start in range(0, len(rows), step):
                yield partial(_load, rows[start : start + step], self.headers, self.types, request)

    def expected_parts(self, request: Request) -> int | None:
        return None if request.block_rows else len(self.offsets)

    def copier(self, path: Path) -> Copier:
        return CsvCopier(path, self.headers)

    def close(self) -> None:
        self.spool.close()


@dataclass(kw_only=True)
class SqlBlock(Block):
    raw: Rows
    headers: Sequence[str]
    types: Sequence[pa.DataType]

    def column(self, at: int) -> Cells:
        if not isinstance(self.raw, pa.Table):
            return from_pandas(pd.Series(self.raw[:, at], dtype=object))
        text = whole(self.raw.column(at))
        if self.types[at] == pa.bool_():
            return Cells(pc.equal(text, "t"))
        with suppress(pa.ArrowInvalid):  # Such as the date "infinity".
            return Cells(text.cast(self.types[at]))
        return Cells(text)

    def text(self, at: int) -> pa.Array:
        if isinstance(self.raw, pa.Table) and self.types[at] != pa.bool_():
            return whole(self.raw.column(at))
        return as_text(self.column(at).values)

    def lines(self, positions: Positions) -> Positions:
        return positions + 1

    def written(self, positions: Positions, columns: Sequence[int]) -> list[pa.Array]:
        return [self.text(at).take(positions) for at in columns]

    def frame(self) -> pd.DataFrame:
        return to_frame([self.column(at).values for at in range(len(self.headers))], self.headers)


def _load(
    rows: Rows, headers: Sequence[str], types: Sequence[pa.DataType], request: Request
) -> Block:
    block = SqlBlock(
        rows=len(rows), cells={}, line_count=len(rows), raw=rows, headers=headers, types=types
    )
    block.cells = {
        at: Cells(block.text(at)) if wanted == "text" else as_requested(block.column(at), wanted)
        for at, wanted in request.columns.items()
    }
    return block


def open_query(database: Database) -> Source:
    if database.file and not database.file.exists():
        raise TundishError(f"{database.file}: there is no such database.")
    with (
        spooling(database.name),
        ExitStack() as cleanup,
        database.explained("read"),
        database.engine.connect() as connection,
    ):
        spool = cleanup.enter_context(tempfile.TemporaryFile())
        if database.backend == "postgresql":
            run(connection, "SET TRANSACTION READ ONLY")
        query = _query(connection, database)
        declared: Sequence[str] | None
        if database.has_copy:
            headers, declared, types = postgres.describe(connection, query)
            offsets = _spooled(postgres.copy_out(connection, query, len(headers)), spool)
        else:
            declared = sqlite_types(connection, query) if database.backend == "sqlite" else None
            result = run(connection.execution_options(stream_results=True), query)
            headers = list(result.keys())
            seen: list[set[type]] = [set() for _ in headers]
            offsets = _spooled(_fetched(result, seen), spool)
            types = [_TYPES.get(frozenset(kinds - {type(None)}), pa.string()) for kinds in seen]
        cleanup.pop_all()
    return SqlSource(
        name=database.name,
        headers=headers,
        types=types,
        paths=[database.file] if database.file else [],
        database=database,
        declared=declared,
        spool=spool,
        offsets=offsets,
    )


def _query(connection: sa.Connection, database: Database) -> str:
    if _QUERY.match(database.subject):
        return database.subject.rstrip("; \t\r\n")
    inspector = sa.inspect(connection)
    schema, table = None, database.subject
    if "." in table and not inspector.has_table(table):
        schema, table = table.split(".", 1)
    if not table or not inspector.has_table(table, schema):
        known = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
        raise TundishError(
            f"{database.name}: "
            + (
                f"there is no such table.{did_you_mean(table, known)}"
                if table
                else "add #TABLE or #select ... to the address."
            )
            + f" The database has {listing(known) or 'no tables'}."
        )
    # In the order of its key, so that row numbers mean the same tomorrow.
    key = inspector.get_pk_constraint(table, schema)["constrained_columns"]
    order = f" ORDER BY {', '.join(map(database.quoted, key))}" if key else ""
    return f"SELECT * FROM {database.quoted(schema, table)}{order}"


def sqlite_types(connection: sa.Connection, query: str) -> list[str]:
    """SQLite tells a query's types only through a view, which also refuses all but a SELECT."""
    run(connection, f"CREATE TEMP VIEW tundish_query AS {query}")
    try:
        return [column.type for column in run(connection, "PRAGMA table_info(tundish_query)")]
    finally:
        run(connection, "DROP VIEW tundish_query")


def _fetched(
    result: sa.CursorResult[tuple[object, ...]], seen: Sequence[set[type]]
) -> Iterator[Rows]:
    """The rows in blocks. The types in each column are added to `seen`."""
    for rows in result.partitions(_BLOCK_CELLS // len(seen) + 1):
        block = np.empty((len(rows), len(seen)), dtype=object)
        for at, column in enumerate(zip(*rows, strict=True)):
            block[:, at] = np.fromiter(column, object, len(rows))
            seen[at].update(map(type, column))
        yield block


def _spooled(blocks: Iterable[Rows], spool: IO[bytes]) -> list[int]:
    offsets = []
    for rows in track(blocks, "Fetching"):
        offsets.append(spool.tell())
        pickle.dump(rows, spool, pickle.HIGHEST_PROTOCOL)
    return offsets
