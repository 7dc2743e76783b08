import json

import pandas as pd
import pytest

from tundish import TundishError
from tundish.plugins.formats.jsonlines import JsonLines

LINES = """\
{"id": "007", "kg": 1.5, "day": "2024-03-01"}

{"kg": 2, "id": "8"}
{"id": "9", "kg": "<0.01", "tags": {"a": [1]}}
{"id": oops
null
{"id": "a", "id": "b"}
"""


@pytest.mark.parametrize("block_rows", [None, 1, 2])
def test_every_line_is_a_row_and_every_key_a_column(read, write, tmp_path, block_rows):
    table = read(write("t.jsonl", LINES), ["text", "number"], block_rows=block_rows)
    assert table.headers == ["id", "kg", "day", "tags"]
    assert table.rows[:3] == [
        ["007", "1.5", "2024-03-01", ""],
        ["8", "2", "", ""],
        ["9", "<0.01", "", '{"a": [1]}'],
    ]
    assert table.lines == [1, 3, 4, 5, 6, 7]
    assert table.flaws == [(row, "bad-json") for row in (3, 4, 5)]
    assert table.copy(tmp_path / "copy.jsonl").read_text() == LINES.replace("\n\n", "\n")


def test_a_key_on_the_last_line_is_found(read, write):
    table = read(write("t.jsonl", '{"a": 1}\n' * 2000 + '{"b": true}'))
    assert (table.headers, table.rows[-1]) == (["a", "b"], ["", "true"])


def test_deep_nesting_is_a_flaw(read, write):
    table = read(write("t.jsonl", '{"a": 1}\n{"a": ' + "[" * 200_000 + "\n"))
    assert table.flaws == [(1, "bad-json")]


@pytest.mark.parametrize("text", ['[{"a": 1}]', '{\n  "a": 1\n}\n', "a,b\n1,2\n"])
def test_other_files_are_refused(read, write, text):
    with pytest.raises(TundishError, match="not JSON Lines"):
        read(write("t.json", text))


def test_a_written_table_is_plain_json(tmp_path):
    JsonLines().write(pd.DataFrame({"n": [1, 2], "x": [0.1, None]}), tmp_path / "t.jsonl")
    lines = (tmp_path / "t.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [{"n": 1, "x": 0.1}, {"n": 2, "x": None}]


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("odd", ["", "null", "a, b", 'a "b"', "时:分}"])
def test_lines_that_a_program_wrote_read_as_json_does(read, write, separators, ending, odd):
    rows = [
        {"n": -7, "温度": 1e-05, "ok": True, "note": "fine"},
        {"n": None, "温度": 2, "ok": None, "note": odd},
        {"n": 0, "温度": None, "ok": False, "note": None},
    ]
    lines = (json.dumps(row, separators=separators, ensure_ascii=False) + ending for row in rows)
    path = write("t.jsonl", "")
    path.write_bytes("".join(lines).encode())
    table = read(path, [None] * 4, block_rows=2)
    assert bool(table.source.templates) == (not set(odd) & set(',"'))
    assert [table.column(at) for at in range(4)] == [[row[key] for row in rows] for key in rows[0]]
