"""DataFrames, Arrow, polars and Parquet."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tundish import TundishError
from tundish.contracts.format import Request
from tundish.table.sources import open_source

TYPED = pa.table(
    {
        "id": pa.array([2**60, None, 3]),
        "kg": pa.array([0.1, 2, None], pa.float32()),
        "cost": [Decimal("1.50"), None, Decimal("2.25")],
        "grade": pa.array(["A", "B", None]).dictionary_encode(),
        "at": [dt.datetime(2024, 3, 1, 8), None, dt.datetime(2024, 3, 2)],
        "tags": [[1], [], None],
    }
)
FIRST = [str(2**60), "0.1", "1.50", "A", "2024-03-01 08:00:00", "[1]"]


def test_a_frame_of_any_shape_is_read_and_left_alone(read):
    frame = pd.DataFrame(
        {
            0: [1.5, np.nan],
            1: [7, "<0.01"],
            2: pd.Categorical(["a", None]),
            3: pd.array([None, 2**60], dtype="Int64"),
            4: pd.period_range("2024-01", periods=2, freq="M"),
            5: pd.to_timedelta([1, None], unit="h"),
        },
    ).set_axis(pd.MultiIndex.from_tuples([(7, 7)] * 2))
    frame.columns = ["x", "x", 3, None, ("a", "b"), "t"]
    before = frame.copy()
    table = read(frame, ["number", "number", "text", "integer"], block_rows=1)
    assert table.headers == ["x", "x", "3", "None", "a\nb", "t"]
    assert [row[:5] for row in table.rows] == [
        ["1.5", "7", "a", "", "2024-01"],
        ["", "<0.01", "", str(2**60), "2024-02"],
    ]
    pd.testing.assert_frame_equal(pd.concat(block.frame() for block in table.blocks), before)
    pd.testing.assert_frame_equal(frame, before)


def test_times_among_dates_and_intervals_are_spelled_out(read):
    days = [dt.date(2024, 3, 1), dt.datetime(2024, 3, 1, 5)]
    frame = pd.DataFrame({"day": days, "bin": pd.cut([1, 2], [0, 1, 2])})
    assert read(frame).rows == [["2024-03-01", "(0, 1]"], ["2024-03-01 05:00:00", "(1, 2]"]]


def test_floats_are_not_copied_and_mixed_columns_keep_their_numbers():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [1.234, "1,234"]})
    [part] = open_source(frame).parts(Request({0: "number", 1: "number"}))
    assert np.shares_memory(part().cells[0].values.to_numpy(), frame["x"].to_numpy())
    np.testing.assert_equal(part().cells[1].numbers, [1.234, np.nan])


def test_a_frame_is_copied_to_csv_with_a_named_index(read, tmp_path):
    frame = pd.DataFrame({"kg": [1.0, 2.5], "note": ["a,b", None]}, pd.Index([7, 7], name="heat"))
    assert read(frame).copy(tmp_path / "t.csv").read_text() == 'heat,kg,note\n7,1,"a,b"\n7,2.5,\n'


@pytest.mark.parametrize("convert", [lambda t: t, pl.from_arrow, lambda t: pl.from_arrow(t).lazy()])
def test_arrow_and_polars_tables(read, convert):
    table = read(convert(TYPED), ["integer", "number", "number", "text"], block_rows=2)
    assert (table.rows[0], table.lines) == (FIRST, [1, 2, 3])
    assert [table.column(at)[0] for at in range(4)] == [2**60, 0.1, 1.5, "A"]
    assert table.blocks[0].frame()["id"].tolist() == [2**60, pd.NA]


@pytest.mark.parametrize("kept", [[0, 2], []])
def test_parquet_copies_keep_their_types(read, tmp_path, kept):
    pq.write_table(TYPED, tmp_path / "t.parquet", row_group_size=2)
    table = read(tmp_path / "t.parquet", block_rows=1)
    copy = pq.read_table(table.copy(tmp_path / "copy.parquet", kept.__contains__))
    assert copy.schema == pq.read_schema(tmp_path / "t.parquet")
    assert copy.to_pylist() == [TYPED.to_pylist()[row] for row in kept]


def test_a_damaged_parquet_file_is_named(read, write):
    with pytest.raises(TundishError, match=r"t\.parquet cannot be read as Parquet"):
        read(write("t.parquet", "PAR1"))


def test_something_that_is_no_table_is_refused(read):
    with pytest.raises(TundishError, match="not a int"):
        read(5)
