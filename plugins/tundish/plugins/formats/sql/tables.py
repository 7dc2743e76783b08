"""Replaces tables in a database, inside a transaction that the caller holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from tundish.contracts.format import Block, Mask, Source
from tundish.errors import TundishError
from tundish.plugins.formats.sql import postgres
from tundish.plugins.formats.sql.connecting import Database, run
from tundish.plugins.formats.sql.source import SqlBlock, SqlSource, sqlite_types


class Table:
    def __init__(
        self, database: Database, connection: sa.Connection, schema: str | None, name: str
    ) -> None:
        self._database, self._connection = database, connection
        self._name, self._quoted = name, database.quoted(schema, name)
        self._exists = sa.inspect(connection).has_table(name, schema)
        self._types: list[pa.DataType] = []
        self._native = False

    def present_names(self) -> list[str]:
        return (
            list(run(self._connection, f"SELECT * FROM {self._quoted} WHERE 1 = 0").keys())
            if self._exists
            else []
        )

    def prepare_for(self, source: Source, *, ours: bool) -> None:
        """Take a source's columns, with its own SQL types if it is the same kind of database."""
        declared = None
        if isinstance(source, SqlSource) and source.database.driver == self._database.driver:
            declared = source.declared
        self._native = declared is not None
        self.prepare(source.headers, source.types, declared, ours=ours)

    def prepare(
        self,
        headers: Sequence[str],
        types: Sequence[pa.DataType],
        declared: Sequence[str] | None = None,
        *,
        ours: bool,
    ) -> None:
        """Create or empty the table. `ours` says that an earlier check wrote what is there."""
        if self._exists and not ours and self._has_rows():
            raise TundishError(
                f"{self._database.name} has a table {self._name} that no check wrote, and it would"
                " be overwritten. Add another #PREFIX to --out."
            )
        dialect = self._database.engine.dialect
        names = _distinct(headers, dialect.max_identifier_length)
        portable = [_portable(kind) for kind in types or [pa.string()] * len(names)]
        self._types = [plain for plain, _ in portable]
        words = [
            declared[at] if declared and self._knows(declared[at]) else sql.compile(dialect)
            for at, (_, sql) in enumerate(portable)
        ]
        if self._exists and self.present_names() == names and (not types or self._holds(words)):
            # Emptying a table keeps its grants, its indexes and the views on it.
            verb = "TRUNCATE" if self._database.backend == "postgresql" else "DELETE FROM"
            run(self._connection, f"{verb} {self._quoted}")
            return
        if self._exists:
            run(self._connection, f"DROP TABLE {self._quoted}")
        columns = map(" ".join, zip(map(self._database.quoted, names), words, strict=True))
        run(self._connection, f"CREATE TABLE {self._quoted} ({', '.join(columns)})")

    def copy(self, block: Block, keep: Mask) -> None:
        if not (self._native and isinstance(block, SqlBlock)):
            self.insert(block.written(np.flatnonzero(keep), range(len(self._types))))
        elif isinstance(block.raw, pa.Table):
            self.insert(block.raw.filter(keep).columns)
        else:
            self._insert_objects(list(map(tuple, block.raw[keep])))

    def insert(self, texts: Sequence[pa.Array]) -> None:
        """Add rows, given as the text of each column."""
        if self._database.has_copy:
            postgres.copy_in(self._connection, self._quoted, texts)
        else:
            typed = (text.cast(kind) for text, kind in zip(texts, self._types, strict=True))
            self._insert_objects(list(zip(*(column.tolist() for column in typed), strict=True)))

    def _insert_objects(self, rows: list[tuple[Any, ...]]) -> None:
        keys = [f"c{at}" for at in range(len(self._types))]
        table, values = self._quoted.replace(":", r"\:"), ", ".join(f":{key}" for key in keys)
        insert = sa.text(f"INSERT INTO {table} VALUES ({values})").compile(self._connection)
        if rows and insert.positional:
            self._connection.exec_driver_sql(str(insert), rows)
        elif rows:
            named = [dict(zip(keys, row, strict=True)) for row in rows]
            self._connection.exec_driver_sql(str(insert), named)

    def _has_rows(self) -> bool:
        probe = f"SELECT CASE WHEN EXISTS (SELECT * FROM {self._quoted}) THEN 1 ELSE 0 END"
        return bool(run(self._connection, probe).scalar())

    def _knows(self, declared: str) -> bool:
        return not self._database.has_copy or postgres.known_type(self._connection, declared)

    def _holds(self, words: list[str]) -> bool:
        """Whether the table that is there has these types."""
        query = f"SELECT * FROM {self._quoted}"
        if self._database.has_copy:
            return postgres.describe(self._connection, query)[1] == [
                one.lower().replace(", ", ",") if one.isupper() else one for one in words
            ]
        return self._database.backend != "sqlite" or sqlite_types(self._connection, query) == words


def _portable(kind: pa.DataType) -> tuple[pa.DataType, sa.types.TypeEngine[Any]]:
    """The plain Arrow type and the SQL type that hold values of `kind`."""
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return pa.int64(), sa.BigInteger()
    if pa.types.is_floating(kind):
        return pa.float64(), sa.Double()
    if pa.types.is_decimal(kind):
        return pa.string(), sa.Numeric(kind.precision, kind.scale)
    if pa.types.is_timestamp(kind):
        return pa.string(), sa.TIMESTAMP(timezone=kind.tz is not None)
    if pa.types.is_date(kind):
        return pa.string(), sa.Date()
    return (kind, sa.Boolean()) if kind == pa.bool_() else (pa.string(), sa.Text())


def _distinct(headers: Sequence[str], longest: int) -> list[str]:
    """Names that a database takes: not empty, not too long, and different whatever their case."""
    names: dict[str, str] = {}
    for at, header in enumerate(headers, start=1):
        name = header.replace("\n", " ") or f"column {at}"
        while len(name.encode()) > longest or name.casefold() in names:
            name = f"{name.encode()[: longest - 8].decode(errors='ignore')} #{at}"
        names[name.casefold()] = name
    return list(names.values())
