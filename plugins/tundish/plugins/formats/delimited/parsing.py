"""Parses rows with Arrow, straight to numbers wherever that reads them as the engine would."""

import math
from collections.abc import Mapping
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tundish.contracts.format import ColumnType
from tundish.plugins.formats.columns import whole
from tundish.plugins.formats.delimited.dialect import Dialect

_NUMERIC = {"number": pa.float64(), "integer": pa.int64()}


def parse(
    text: bytes, dialect: Dialect, columns: Mapping[int, ColumnType | None], decimal: str = "."
) -> dict[int, pa.Array]:
    """The columns of some rows. Raises ArrowInvalid if a row has the wrong number of fields."""
    types = {at: _NUMERIC.get(wanted or "", pa.string()) for at, wanted in columns.items()}
    if (b"x" in text and b"0x" in text) or (b"X" in text and b"0X" in text):
        # Arrow would read 0x1F as the integer 31.
        types = {at: pa.string() if kind == pa.int64() else kind for at, kind in types.items()}
    try:
        parsed = _read(text, dialect, types, decimal)
    except pa.ArrowInvalid as error:
        if "conversion error" not in str(error):
            raise
        parsed = _read(text, dialect, dict.fromkeys(types, pa.string()), decimal)
        if decimal == ".":
            parsed = {at: _numbers_if_all(values, types[at]) for at, values in parsed.items()}
        return parsed
    if unsound := [at for at, values in parsed.items() if not _is_finite(values)]:
        parsed |= _read(text, dialect, dict.fromkeys(unsound, pa.string()), decimal)
    return parsed


def _read(
    text: bytes, dialect: Dialect, types: Mapping[int, pa.DataType], decimal: str
) -> dict[int, pa.Array]:
    if not text:
        return {at: pa.array([], kind) for at, kind in types.items()}
    if text.startswith("\ufeff".encode()):
        text = b"\n" + text  # Arrow would drop the mark, but only from a block's first row.
    table = csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(
            use_threads=False,
            block_size=len(text) + 1,
            column_names=list(map(str, range(dialect.fields))),
        ),
        csv.ParseOptions(delimiter=dialect.mark),
        csv.ConvertOptions(
            check_utf8=False,
            column_types={str(at): kind for at, kind in types.items()},
            include_columns=list(map(str, types)),
            null_values=[""],
            strings_can_be_null=True,
            decimal_point=decimal,
        ),
    )
    return {at: whole(values) for at, values in zip(types, table.columns, strict=True)}


def _numbers_if_all(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        # A failing cast is slow, since it goes on to the end, so try a few cells first.
        texts.slice(0, 200).cast(kind)
        if _is_finite(numbers := texts.cast(kind)):
            return numbers
    return texts


def _is_finite(values: pa.Array) -> bool:
    """Arrow reads `nan` and `inf` as numbers, but the engine must see them as written."""
    return values.type != pa.float64() or math.isfinite(pc.sum(values, min_count=0).as_py())
