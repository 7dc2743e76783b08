"""Sources and sinks other than plain CSV, each as a whole process beside a peer's."""

import json
import shutil
import sys

import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.harness import SHARED, TUNDISH, process, race, shared_tool
from tests.postgres import SEARCH_PATH, server

RULES = SHARED / "tools/heats.yaml"
PEER = [sys.executable, "-m", "tests.benchmarks.source_peers"]


def heats(rows):
    return shared_tool("make_heats").heats(rows, 0.01)


def files_race(what, data, bad, peer, target="", repeats=3):
    out = data.parent / "out"
    ours, _ = process(*TUNDISH, "check", data, "--rules", RULES, "--out", out, repeats=repeats)
    assert json.loads((out / "summary.json").read_text())["rejected"] == bad
    theirs, _ = process(*PEER, peer, data, data.parent, bad, repeats=repeats)
    return race(what, ours, peer, theirs, target)


def measure_parquet(scratch):
    table, bad = heats(5_000_000)
    table.to_parquet(data := scratch / "heats.parquet")
    yield files_race("Parquet to Parquet, 5M rows", data, bad, "dataframely", "at least 1×")


def measure_quoted_csv(scratch):
    table, bad = heats(5_000_000)
    options = pyarrow.csv.WriteOptions(quoting_style="all_valid")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), data := scratch / "heats.csv", options)
    yield files_race("CSV with every cell quoted, 5M rows", data, bad, "dataframely", "2×")


def measure_json_lines(scratch):
    table, bad = heats(1_000_000)
    table.to_json(data := scratch / "heats.jsonl", orient="records", lines=True)
    yield files_race("JSON Lines, 1M rows", data, bad, "dataframely", "2×")


def measure_excel(scratch):
    table, bad = heats(50_000)
    table.to_excel(data := scratch / "heats.xlsx", index=False, engine="xlsxwriter")
    yield files_race("Excel to Excel, 50,000 rows", data, bad, "pandera", "2×", repeats=1)


def measure_postgres(scratch):
    rows = 1_000_000
    table, bad = heats(rows)
    with server(shutil.which("initdb", path=SEARCH_PATH)) as url, psycopg.connect(url) as database:
        database.execute(pd.io.sql.get_schema(table, "heats").replace("REAL", "FLOAT"))
        with database.cursor().copy("COPY heats FROM STDIN (FORMAT csv)") as copy:
            pyarrow.csv.write_csv(
                pa.Table.from_pandas(table),
                text := pa.BufferOutputStream(),
                pyarrow.csv.WriteOptions(include_header=False),
            )
            copy.write(text.getvalue().to_pybytes())
        database.commit()
        check = [*TUNDISH, "check", f"{url}#heats", "--rules", RULES, "--out", url]
        ours, _ = process(*check, repeats=1)
        assert database.execute("SELECT count(*) FROM rejected").fetchone() == (bad,)
        theirs, _ = process(*PEER, "pandera", url, scratch, bad, repeats=1)
    yield race(f"PostgreSQL to PostgreSQL, {rows:,} rows", ours, "pandas and pandera", theirs, "2×")
