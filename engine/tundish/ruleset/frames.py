"""Between typed columns and the DataFrames that users and detectors see."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.arithmetic import decimal
from tundish.contracts.format import Cells, ColumnType
from tundish.contracts.sentences import SECONDS_A_DAY
from tundish.contracts.values import Numbers, Texts, Value
from tundish.ruleset.scope import RowScope, Vocabulary
from tundish.table.cells import Reading, read_column

_TYPES: dict[str, ColumnType] = {
    "f": "number",
    "i": "integer",
    "u": "integer",
    "M": "date",
    "b": "boolean",
}


def frame_of(scope: RowScope, names: Iterable[str], *, integers: bool = False) -> pd.DataFrame:
    """An interval becomes its middle. Whole numbers are floats unless `integers`."""
    columns = {name: array_of(scope[name], integers=integers) for name in names}
    return pd.DataFrame(columns, index=pd.RangeIndex(scope.rows), copy=False)


def array_of(value: Value, *, integers: bool = False) -> Any:
    if isinstance(value, Texts):
        return pd.array(value.strings, dtype="str")
    if not isinstance(value, Numbers):
        return pd.arrays.BooleanArray(value.true, ~value.known)
    if value.is_date:
        return np.rint(value.low * (SECONDS_A_DAY * 1e3)).astype("M8[ms]").astype("M8[us]")
    if integers and value.whole is not None:
        return pd.arrays.IntegerArray(value.whole.copy(), ~value.known)
    if value.size is None and value.exact:
        return np.require(value.low, requirements="W")
    return decimal(value.middle, 12)


def value_of(column: pd.Series) -> Value:
    """The reverse of `array_of`."""
    values = pa.Table.from_pandas(column.to_frame("it"), preserve_index=False)[0].combine_chunks()
    return read_column(Cells(values), Reading(_TYPES.get(column.dtype.kind, "text")))


def scope_of(frame: pd.DataFrame, names: Iterable[str]) -> RowScope:
    columns = {name: value_of(frame[name]) for name in names if name in frame}
    vocabulary = Vocabulary(dict.fromkeys(map(str, frame.columns), "number"))
    return RowScope(vocabulary, len(frame), columns)
