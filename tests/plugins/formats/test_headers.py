import pytest

CASES = {
    "a units row": ("id,temp,Si/,°C,wt%/1,700,7", ["id", "temp\n°C", "Si\nwt%"], 1),
    "units in brackets": ("id,temp/-,[K]/1,700/2,710", ["id", "temp\n[K]"], 2),
    "a ruled line": ("id,kg/--,-/1,7/2,8", ["id", "kg"], 2),
    "a percent sign alone": ("id,EL/,%/A,7/B,8", ["id", "EL\n%"], 2),
    "a group over its columns": (
        "牌号,化学成分,,温度/,Si,Mg,/A356,7,0.3,700/A357,7,0.5,710",
        ["牌号", "化学成分\nSi", "化学成分\nMg", "温度"],
        2,
    ),
    "a lone group": (",wt%,/id,Si,Mg/1,7,0.3", ["id", "wt%\nSi", "wt%\nMg"], 1),
    "two groups": (
        "Details,,Values,/id,lot,a,b/x,y,1,2/x,z,3,4",
        ["Details\nid", "Details\nlot", "Values\na", "Values\nb"],
        2,
    ),
    "groups over three columns": (
        "Details,Share (%),/id,a,b/x,1,2/y,3,4",
        ["Details\nid", "Share (%)\na", "Share (%)\nb"],
        2,
    ),
    "a repeated group": ("id,w,w/,Si,Mg/a,7,0.3/b,7,0.4", ["id", "w\nSi", "w\nMg"], 2),
    "a key and its value": ("Operator,Li,,/id,a,b,c/x,1,2,3", ["id", "a", "b", "c"], 1),
    "details over two columns": ("Plant:,A/Line:,2/id,kg/x,1/y,2", ["id", "kg"], 2),
    "a header that starts with a hash": ("#,kg/x,heavy/1,2/2,3", ["#", "kg"], 3),
    "an unnamed index": (",a/0,1/1,2", ["", "a"], 2),
    "a bad first row": ("id,kg/a,heavy/b,1/c,2", ["id", "kg"], 3),
    "a first row of missing marks": ("a,b,c/-,n.a.,-/1,2,3/4,5,6", ["a", "b", "c"], 3),
    "a first row of words": ("a,b/x,y/1,2/3,4", ["a", "b"], 3),
    "a first row that is a unit by chance": ("size,qty/m,/l,2/s,3", ["size", "qty"], 3),
    "a bad first row beside repeated headers": ("a,b,b/1,x,y/2,3,4", ["a", "b", "b"], 2),
    "a first row with one cell too many": ("a,b/x,y,z/1,2/3,4", ["a", "b"], 3),
    "a first row after an empty line": ("id,kg//a,heavy/b,1/c,2", ["id", "kg"], 3),
    "only text": ("Staff/name,shift/Li,day/Ana,night", ["name", "shift"], 2),
    "few named columns": ("id,,,/1,2,3,4/5,6,7,8", ["id", "", "", ""], 2),
    "years": ("Output/plant,2021,2022,2023/A,5,6,9", ["plant", "2021", "2022", "2023"], 1),
    "numbered columns": ("0,1/0.5,0.7/0.1,0.2", ["0", "1"], 2),
    "no header": ("1.5,2,0.3/4,5,6", ["column 1", "column 2", "column 3"], 2),
    "a title over one column": ("Heats//temp/700/710", ["temp"], 2),
    "a title over a header without rows": ("Heats//a,b,c", ["a", "b", "c"], 0),
    "a total is a row": ("id,kg/a,1/Total,1", ["id", "kg"], 2),
}


@pytest.mark.parametrize("case", CASES)
def test_the_header_is_found(read, write, case):
    lines, headers, rows = CASES[case]
    table = read(write("t.csv", lines.replace("/", "\n")))
    assert (table.headers, len(table.rows)) == (headers, rows)


def test_stated_header_lines_win(read, write):
    table = read(write("t.csv", "x,y\na,b\nc,d\ne,f\n"), header=(2, 3))
    assert (table.headers, table.rows, table.lines) == (["a\nc", "b\nd"], [["e", "f"]], [4])
