import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tundish import TundishError
from tundish.contracts.format import Request
from tundish.plugins.formats.delimited import Csv, records
from tundish.table.sources import open_source

CLEAN = "heat,temp,Si\nH1,700,7.1\nH2,710,6.9\nH3,705,7\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", ", "),
    "padded quotes": "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "aligned": "".join(f"  {row[0]:6}{row[1]:>5}  {row[2]} \n" for row in ROWS),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final break": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Heats of March\n\n" + CLEAN,
    "padded title": "Heats of March,,\n,,\n" + CLEAN,
    "title with commas": "Heats, plant A, March\n\n" + CLEAN,
    "commas in a title over semicolons": "Heats, plant A\n" + CLEAN.replace(",", ";"),
    "export details": "# Exported: 2024-03-01\nOperator:,Li\nDate,2024-03-01\n" + CLEAN,
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters on rows": CLEAN.replace("\n", ",\n").replace("Si,", "Si"),
    "trailing delimiter on the header": CLEAN.replace("Si", "Si,"),
    "empty lines": CLEAN.replace("\nH2", '\n\n  \n,,\n"","",""\nH2') + ",,\n\n",
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
}


@pytest.mark.parametrize("block_rows", [None, 1])
@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, write, how, block_rows):
    table = read(write("t.txt", SAVED[how]), ["text", "integer", "number"], block_rows=block_rows)
    assert [table.headers, *table.rows] == ROWS
    assert table.column(2) == [7.1, 6.9, 7]
    assert not table.flaws
    lines = SAVED[how].splitlines()
    assert [f"H{n}" in lines[line - 1] for n, line in enumerate(table.lines, 1)] == [True] * 3


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "浇注温度"),
        ("utf-8-sig", "浇注温度"),
        ("utf-16", "浇注温度"),
        ("gb18030", "浇注温度,液态"),
        ("cp1252", "Gießtemperatur °C"),
    ],
)
def test_a_copy_keeps_the_bytes_but_not_the_title(read, write, tmp_path, encoding, word):
    header, first, second = f'id;"{word}"\r\n', '007;" 1,50"\r\n', "8;2\r\n"
    table = read(write("t.csv", f"Title\r\n{header}{first}{second}".encode(encoding)))
    assert table.headers == ["id", word]
    copy = table.copy(tmp_path / "copy.csv", lambda row: row == 0)
    assert copy.read_bytes() == (header + first).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("gbk", "余量"), ("gbk", "铝合金"), ("gbk", "合格"), ("cp1252", "Größe"), ("cp1252", "5 °C")],
)
def test_a_word_repeated_among_numbers_tells_the_encoding(read, write, encoding, word):
    text = "id,t,Si\n" + "".join(f"{n},{word},7.1\n" for n in range(500))
    assert read(write("t.csv", text.encode(encoding))).rows[-1][1] == word


def test_gzip_is_read_and_copied_as_gzip(read, write, tmp_path):
    table = read(write("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)))
    copy = table.copy(tmp_path / f"copy{table.source.suffix}")
    assert gzip.decompress(copy.read_bytes()).decode() == CLEAN


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x\n1,5\n2,5\n3\n", ["1,5", "2,5", "3"]),
        ("note\nhot, cracked\nfine\nworn\n", ["hot, cracked", "fine", "worn"]),
        ("start time\n2024-01-01 10:00\n", ["2024-01-01 10:00"]),
        ('x\n1\n""\n\n2\n', ["1", "", "2"]),
    ],
)
def test_one_column_stays_one_column(read, write, text, rows):
    assert read(write("t.csv", text)).rows == [[cell] for cell in rows]


def test_decimal_commas_are_not_delimiters(read, write):
    table = read(write("t.csv", "a;b\n1,5;2,5\n3,5;4\n"), ["number"], decimal=",")
    assert table.column(0) == [1.5, 3.5]


@pytest.mark.parametrize("odd", ["nan", "inf", "-Infinity", "0x1F", "1e999", "heavy", "NA"])
@pytest.mark.parametrize("kind", ["number", "integer"])
def test_what_is_not_a_plain_number_reaches_the_engine_as_text(read, write, odd, kind):
    table = read(write("t.csv", f"a,b\n1,2\n{odd},3\n4,5\n"), [kind, "number"])
    assert (table.column(0), table.column(1)) == (["1", odd, "4"], [2, 3, 5])


@pytest.mark.parametrize("block_rows", [None, 1])
def test_ragged_rows_are_flawed_and_copied_as_they_were(read, write, tmp_path, block_rows):
    text = "a,b,c\n1,2,3\n4,5\n6,7,8,9\n# a note\n1,2,3,\n7,8,9\n"
    table = read(write("t.csv", text), ["number"], block_rows=block_rows)
    assert table.flaws == [(row, "ragged-row") for row in (1, 2, 3, 4)]
    assert table.rows[1:3] == [["4", "5", ""], ["6", "7", "8,9"]]
    assert table.copy(tmp_path / "copy.csv").read_text() == text


def test_a_record_across_lines_is_named_and_later_lines_stay_true(read, write):
    table = read(write("t.csv", 'id,note\n1,"cracked\n2,fine\n3,worn"\n4,fine\n'))
    assert table.lines == [2, 5]
    [flaw] = table.blocks[0].flaws
    assert (flaw.severity, flaw.extra_lines) == ("warning", 2)


def test_a_stray_quote_that_a_later_cell_closes_is_an_error(read, write):
    table = read(write("t.csv", 'id,note\n1,"cracked\n2,fine\n3,"worn"\n4,5" pipe\n'))
    assert table.flaws == [(0, "unclosed-quote")]
    assert table.rows[1] == ["4", '5" pipe']


@pytest.mark.parametrize(
    ("content", "layout", "message"),
    [
        ('id,note\n1,ok\n2,"cracked\n3,fine\n', {}, "line 3: a quote opens"),
        ('id,"note\n1,ok\n', {}, "line 1: a quote opens"),
        (b"a,b\n1,2\n3,\xb0\n", {"encoding": "utf-8"}, "line 3: the byte 0xB0"),
        (b"PK\3\4\0\0\0\0", {}, "not a text table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "cut short"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding"),
        (CLEAN, {"header": (9,)}, "line 9, which is empty"),
        (CLEAN, {"delimiter": "::"}, "cannot be the delimiter"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_place(read, write, content, layout, message):
    with pytest.raises(TundishError, match=message):
        read(write("t.csv", content), **layout)


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(records, "LONGEST_RECORD", 100)
    endless = iter(lambda: b"x" * 64, None)
    with pytest.raises(records.UnendingError):
        list(records.whole_records(endless, ","))


def test_a_missing_file_gets_a_suggestion(read, write):
    with pytest.raises(TundishError, match=r'Did you mean "heats\.csv"'):
        read(write("heats.csv", CLEAN).with_name("heat.csv"))


@pytest.mark.parametrize(("text", "headers"), [("", []), ("\n\n", []), ("a,b", ["a", "b"])])
def test_a_file_without_rows_has_none(read, write, text, headers):
    table = read(write("t.csv", text))
    assert (table.headers, table.rows) == (headers, [])


def test_only_the_bytes_present_at_open_are_read(write):
    path = write("t.csv", CLEAN)
    source = open_source(path)
    with path.open("a") as file:
        file.write("H4,1,1\n")
    assert sum(part().rows for part in source.parts(Request({}))) == 3
    path.write_text("heat\n")
    with pytest.raises(TundishError, match="rewritten"):
        list(source.parts(Request({})))


@settings(max_examples=150)
@given(st.text('ab1 ,,""\n\n\r', max_size=40), st.integers(1, 4))
def test_any_text_splits_as_the_csv_module_has_it(read, tmp_path, body, size):
    path = tmp_path / "t.csv"
    path.write_bytes(f"x,y\n{body}".encode())
    expected = list(csv.reader(io.StringIO(f"{body}\nend", newline="")))
    if expected.pop() != ["end"]:
        with pytest.raises(TundishError, match="never closed"):
            read(path, delimiter=",", header=(1,))
        return
    table = read(path, delimiter=",", header=(1,))
    small = read(path, delimiter=",", header=(1,), block_rows=size)
    assert (small.rows, small.lines, small.flaws) == (table.rows, table.lines, table.flaws)
    sound = [row for at, row in enumerate(table.rows) if at not in dict(table.flaws)]
    assert all(row in [cells[:2] for cells in expected] for row in sound)
    assert len(table.rows) >= sum(bool("".join(cells).strip()) for cells in expected)

    text = body.encode()
    chunks = [text[at : at + size] for at in range(0, len(text), size)]
    pieces = [piece.decode() for piece in records.whole_records(chunks, ",")]
    apart = [row for piece in pieces for row in csv.reader(io.StringIO(piece, newline="")) if row]
    assert apart == [row for row in expected if row]


def test_written_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", "@cmd", "-2+3|x", "-5.5", "-", 'a "b",\nc', "温度"]
    Csv().write(pd.DataFrame({"=h": cells, "n": [20240105001.0, *[None] * 6]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    back = pd.read_csv(tmp_path / "t.csv", dtype=str)
    assert back["'=h"].tolist() == ["'=1+1", "'@cmd", "'-2+3|x", *cells[3:]]
    assert back["n"][0] == "20240105001"
