"""Rule speed on the simulated heats, beside dataframely and pandera."""

import json
import sys
from pathlib import Path

import pandera.pandas as pandera
import polars as pl

import tundish
from tests.benchmarks import dataframely_heats
from tests.benchmarks.harness import (
    TUNDISH,
    Figure,
    in_turns,
    process,
    race,
    seconds,
    shared_tool,
)
from tests.benchmarks.heats import RULES, heats_file


def check_file(scratch, rows, repeats=3):
    path, faulty = heats_file(scratch, rows)
    command = [*TUNDISH, "check", path, "--rules", RULES, "--out", scratch / "out"]
    wall, peak = process(*command, repeats=repeats)
    assert json.loads((scratch / "out/summary.json").read_text())["rejected"] == faulty
    return path, wall, peak


def pandera_schema():
    columns = {
        name: pandera.Column(
            {"number": float, "integer": int, "text": str}[column.type],
            [
                *([pandera.Check.ge(column.min)] if column.min is not None else []),
                *([pandera.Check.le(column.max)] if column.max is not None else []),
                *([pandera.Check.isin(list(column.values))] if column.values else []),
            ],
            unique=column.unique,
        )
        for name, column in tundish.load_ruleset(RULES).columns.items()
    }
    across = [
        lambda t: (t.Al + t.Si + t.Mg + t.Cu - 100).abs() <= 0.5,
        lambda t: (t.process != "liquid") | (t.pour_temp > t.liquidus),
        lambda t: (t.process != "semi-solid") | t.pour_temp.between(t.solidus, t.liquidus),
        lambda t: t.wall_min <= t.wall_max,
        lambda t: t.yield_strength <= t.tensile_strength,
    ]
    return pandera.DataFrameSchema(columns, checks=list(map(pandera.Check, across)))


def pandera_split(schema, table):
    try:
        return schema.validate(table, lazy=True), table[:0]
    except pandera.errors.SchemaErrors as errors:
        bad = table.index.isin(errors.failure_cases["index"].dropna())
        return table[~bad], table[bad]


def measure_file(scratch):
    (path, faulty), out = heats_file(scratch, 5_000_000), scratch / "out"
    theirs = [sys.executable, Path(dataframely_heats.__file__), path, out]
    ours = [*TUNDISH, "check", path, "--rules", RULES, "--out", out]
    (peer, peer_peak), (wall, peak) = in_turns([theirs, ours], out)
    assert json.loads((out / "summary.json").read_text())["rejected"] == faulty
    yield race("CSV to CSV, 5 million rows, 1% bad, whole process", wall, "dataframely", peer, "2×")
    share = f"{peak:.0f} MB ({peak / peer_peak:.0%})"
    yield Figure("Its peak memory", share, f"dataframely {peer_peak:.0f} MB", "under 33%")


def measure_memory(scratch):
    def split(table):
        result = tundish.check(table, rules=RULES)
        return result.passed, result.rejected

    for bad in (0.01, 0.3):
        table, faulty = shared_tool("make_heats").heats(1_000_000, bad)
        polars_table, schema = pl.from_pandas(table), pandera_schema()
        assert len(split(table)[1]) == len(dataframely_heats.split(polars_table)[1]) == faulty
        ours = seconds(lambda table=table: split(table), 7)
        peer = seconds(lambda table=polars_table: dataframely_heats.split(table), 7)
        what = f"In memory, 1 million rows, {bad:.0%} bad"
        yield race(f"{what}, split into passed and rejected", ours, "dataframely", peer, "1.5×")
        worded = seconds(lambda table=table: tundish.check(table, rules=RULES).findings)
        lazy = seconds(lambda table=table, schema=schema: pandera_split(schema, table), 1)
        yield race(f"{what}, every finding worded", worded, "lazy pandera", lazy)


def measure_start(scratch):
    _, wall, _ = check_file(scratch, 1000, repeats=7)
    peer, _ = process(sys.executable, "-c", "import pandera.pandas", repeats=7)
    target = f"{1.5 * peer + 0.2:.2f} s"
    yield Figure(
        "1,000 rows, whole process", f"{wall:.2f} s", f"importing pandera {peer:.2f} s", target
    )


def measure_growth(scratch):
    (_, small, _), (_, large, peak) = (check_file(scratch, n, 2) for n in (2_000_000, 20_000_000))
    yield Figure("20 million rows: peak memory", f"{peak:.0f} MB", target="under 2 GB")
    times = f"{large:.1f} s ({large / small:.1f}×)"
    yield Figure("20 million rows: time, against 2 million", times, target="at most 11×")
