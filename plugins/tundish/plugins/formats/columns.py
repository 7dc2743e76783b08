"""Turns typed columns, from pandas or Arrow, into cells and into text."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.format import Cells, ColumnType

_UNIFORM = {"string", "floating", "integer", "mixed-integer-float", "boolean", "datetime"}
_NATIVE = (
    pa.types.is_float64,
    pa.types.is_integer,
    pa.types.is_boolean,
    pa.types.is_timestamp,
    pa.types.is_date,
)


def from_pandas(column: pd.Series) -> Cells:
    """A column of any dtype. One that mixes types becomes text, with its true numbers beside."""
    if column.dtype == np.float64:
        return Cells(pa.array(column.to_numpy()))
    if column.dtype != object or _is_uniform(column):
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            values = whole(pa.array(column))
            if not isinstance(values.type, pa.ExtensionType | pa.StructType):
                return Cells(values)
    objects = column.to_numpy(dtype=object)
    blank = pd.isna(objects)
    texts = [None if gap else _spelled(cell) for cell, gap in zip(objects, blank, strict=True)]
    numbers = np.array([_number(cell) for cell in objects], dtype=np.float64)
    return Cells(pa.array(texts, pa.string()), numbers)


def _is_uniform(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    # Among dates, Arrow would cut the time off a datetime.
    return kind in _UNIFORM or (kind == "date" and len(set(map(type, column.dropna()))) == 1)


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One plain array, without chunks or a dictionary."""
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        return whole(values.dictionary).take(values.indices)
    return values.cast(pa.string()) if pa.types.is_string_view(values.type) else values


def joined(texts: pa.Array) -> memoryview:
    """The bytes of an array's strings, end to end, without a copy."""
    if not len(texts):
        return memoryview(b"")
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset :]
    return memoryview(data)[bounds[0] : bounds[len(texts)]]


def to_frame(columns: Sequence[pa.Array | pa.ChunkedArray], headers: Sequence[str]) -> pd.DataFrame:
    """Columns under headers that may repeat. Integers stay integers, even with blanks."""

    def converted(values: pa.Array | pa.ChunkedArray) -> pd.Series:
        if pa.types.is_dictionary(values.type):
            values = whole(values)
        if values.null_count and (pa.types.is_integer(values.type) or values.type == pa.bool_()):
            return values.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes()
        return values.to_pandas()

    frame = pd.DataFrame(dict(enumerate(map(converted, columns))), copy=False)
    return frame.set_axis(list(headers), axis="columns")


def as_requested(cells: Cells, wanted: ColumnType | None) -> Cells:
    """Keep the types that the engine reads directly, and spell out the rest."""
    values = cells.values
    if wanted == "text":
        return Cells(as_text(values))
    if pa.types.is_float32(values.type) or pa.types.is_decimal(values.type):
        # By way of the digits, since 0.1 in single precision widens to 0.10000000149.
        digits = as_text(values)
        with suppress(pa.ArrowInvalid):
            return Cells(digits.cast(pa.int64() if wanted == "integer" else pa.float64()))
        return Cells(digits.cast(pa.float64()))
    if any(is_native(values.type) for is_native in _NATIVE):
        return cells
    return Cells(as_text(values), cells.numbers)


def as_text(values: pa.Array, *, midnight: bool = False) -> pa.Array:
    """Cells as a person would write them. A time of 00:00 is left out unless `midnight`."""
    kind = values.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return values
    if pa.types.is_floating(kind):
        return _float_text(values)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(values.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
        return text if midnight else pc.replace_substring_regex(text, " 00:00:00$", "")
    if not pa.types.is_duration(kind) and not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return values.cast(pa.string())
    cells = values.to_pylist()
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _float_text(values: pa.Array) -> pa.Array:
    text = pc.if_else(pc.is_nan(values), None, values).cast(pa.string())
    # Arrow would write a serial number such as 20240105001 with an exponent.
    size = pc.abs(values.cast(pa.float64()))
    long = pc.and_(pc.greater_equal(size, 1e10), pc.less(size, 1e16)).fill_null(False)
    if not long.true_count:
        return text
    spelled = [_spelled(number) for number in values.filter(long).to_pylist()]
    return pc.replace_with_mask(text, long, pa.array(spelled, pa.string()))


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return str(cell).encode(errors="replace").decode()


def _number(cell: Any) -> float:
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
        with suppress(OverflowError, ValueError):
            return float(cell)
    return np.nan
