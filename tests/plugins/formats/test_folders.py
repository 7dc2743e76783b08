import gzip
import io
from pathlib import Path

import pytest

from tundish import TundishError


def test_files_are_read_in_natural_order_and_copied_as_one(read, write, tmp_path):
    write("in/lot10.csv", "id;kg\n3;1,5")
    write("in/lot9.csv", "Lot 9\nid;kg\n1;2\n2;3\n")
    write("in/README.txt", "Not a table")
    for data in (tmp_path / "in", tmp_path / "in/*.csv"):
        table = read(data)
        assert [Path(block.file).name for block in table.blocks] == ["lot9.csv", "lot10.csv"]
        assert table.lines == [3, 4, 2]
        assert table.copy(tmp_path / "all.csv").read_text() == "id;kg\n1;2\n2;3\n3;1,5\n"
    assert "README.txt" in read(tmp_path / "in").source.notes[0]


def test_columns_are_matched_by_header(read, write, tmp_path):
    files = [write("a.csv", "id,kg\n1,2\n"), write("b.jsonl", '{"KG": 4, "id": 3, "note": "x"}\n')]
    table = read(files, ["integer", "number", "text"])
    assert (table.column(1), table.column(2)) == ([2, 4], [None, "x"])
    assert table.blocks[1].frame().iloc[0].tolist() == [3, 4, "x"]
    assert table.copy(tmp_path / "all.csv").read_text() == "id,kg,note\n1,2,\n3,4,x\n"
    assert '"note" is not in' in table.source.notes[0]


def test_no_files_is_an_error(read, tmp_path):
    with pytest.raises(TundishError, match="no file matches"):
        read(tmp_path / "*.csv")
    with pytest.raises(TundishError, match="holds no table"):
        read(tmp_path)


@pytest.mark.parametrize(
    "piped", [b"a,b\n1,2\n", gzip.compress(b"a;b\n1;2", mtime=0), b'{"a":1,"b":2}']
)
def test_standard_input_is_read_in_its_own_format(read, monkeypatch, piped):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
    table = read("-")
    assert (table.source.name, table.rows) == ("standard input", [["1", "2"]])


def test_rows_can_be_copied_to_standard_output(read, write, capfd):
    read(write("t.csv", "a,b\n1,2\n")).copy(Path("-"))
    assert capfd.readouterr().out == "a,b\n1,2\n"
