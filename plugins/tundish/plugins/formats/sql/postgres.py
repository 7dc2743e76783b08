"""Moves rows to and from PostgreSQL with COPY, as the server's own text, which loses nothing."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv

from tundish.plugins.formats.sql.connecting import run
from tundish.plugins.formats.streams import CHUNK_BYTES

# By the object ids of the built-in types, which never change.
_TYPES = {
    **dict.fromkeys([20, 21, 23], pa.int64()),
    **dict.fromkeys([700, 701, 1700], pa.float64()),
    16: pa.bool_(),
    1082: pa.date32(),
    1114: pa.timestamp("us"),
    1184: pa.timestamp("us", "UTC"),
}


def describe(
    connection: sa.Connection, query: str
) -> tuple[list[str], list[str], list[pa.DataType]]:
    """A query's headers, their SQL types, and the Arrow types that hold them."""
    cursor = _cursor(connection).execute(f"SELECT * FROM ({query}\n) AS described LIMIT 0")
    headers = [column.name for column in cursor.description]
    types = [(cursor.pgresult.ftype(at), cursor.pgresult.fmod(at)) for at in range(len(headers))]
    declared = [cursor.execute("SELECT format_type(%s, %s)", pair).fetchone()[0] for pair in types]
    return headers, declared, [_TYPES.get(oid, pa.string()) for oid, _ in types]


def copy_out(connection: sa.Connection, query: str, width: int) -> Iterator[pa.Table]:
    run(connection, "SET LOCAL DateStyle = ISO; SET LOCAL client_encoding = UTF8")
    text = bytearray()
    with _cursor(connection).copy(f"COPY ({query}\n) TO STDOUT (FORMAT csv)") as copy:
        for row in copy:
            text += row
            if len(text) > CHUNK_BYTES:
                yield _parsed(text, width)
                text = bytearray()
    if text:
        yield _parsed(text, width)


def copy_in(connection: sa.Connection, table: str, columns: Sequence[pa.Array]) -> None:
    text = io.BytesIO()
    # Arrow quotes every string and no null, which is how COPY tells "" from NULL.
    rows = pa.table(columns, list(map(str, range(len(columns)))))
    csv.write_csv(rows, text, csv.WriteOptions(include_header=False))
    with _cursor(connection).copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
        copy.write(text.getbuffer())


def known_type(connection: sa.Connection, declared: str) -> bool:
    """Whether this database has a type, such as an enum, that came from another."""
    return bool(_cursor(connection).execute("SELECT to_regtype(%s)", [declared]).fetchone()[0])


def _cursor(connection: sa.Connection) -> Any:
    return connection.connection.cursor()


def _parsed(text: bytearray, width: int) -> pa.Table:
    names = list(map(str, range(width)))
    # The first line is skipped: without it, Arrow would take a leading U+FEFF for a mark.
    return csv.read_csv(
        pa.py_buffer(b"\n" + text),
        csv.ReadOptions(
            use_threads=False, block_size=len(text) + 2, column_names=names, skip_rows=1
        ),
        csv.ParseOptions(ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
