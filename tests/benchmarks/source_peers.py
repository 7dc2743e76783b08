"""The rules of heats.yaml as a peer's user would run them: PEER DATA OUT ROWS_TO_REJECT"""

import sys
from pathlib import Path

BOUNDS = {
    "Al": (0, 100),
    "Si": (0, 25),
    "Mg": (0, 12),
    "Cu": (0, 8),
    "solidus": (None, None),
    "liquidus": (None, None),
    "pour_temp": (400, 1000),
    "pressure": (0, 1000),
    "hold_time": (0, 3600),
    "die_temp": (0, 600),
    **dict.fromkeys(["wall_min", "wall_max", "tensile_strength", "yield_strength"], (0, None)),
}
PROCESSES = ["liquid", "semi-solid"]
RULES = {
    "sums_to_100": lambda c: abs(c("Al") + c("Si") + c("Mg") + c("Cu") - 100) <= 0.5,
    "liquid": lambda c: (c("process") != "liquid") | (c("pour_temp") > c("liquidus")),
    "semi_solid": lambda c: (
        (c("process") != "semi-solid")
        | ((c("solidus") <= c("pour_temp")) & (c("pour_temp") <= c("liquidus")))
    ),
    "walls": lambda c: c("wall_min") <= c("wall_max"),
    "strengths": lambda c: c("yield_strength") <= c("tensile_strength"),
}


def dataframely(data, out):
    import polars as pl

    from tests.benchmarks.dataframely_heats import Heats, split

    kind = {".csv": "csv", ".parquet": "parquet", ".jsonl": "ndjson"}[Path(data).suffix]
    typed = {} if kind == "parquet" else {"schema": Heats.create_empty().schema}
    passed, rejected = split(getattr(pl, f"read_{kind}")(data, **typed))
    for name, rows in (("passed", passed), ("rejected", rejected)):
        getattr(rows, f"write_{kind}")(out / f"{name}.{kind}")
    return len(rejected)


def pandera(data, out):
    import pandas as pd
    import pandera.pandas as pa

    def within(low, high):
        return [
            check(at) for check, at in ((pa.Check.ge, low), (pa.Check.le, high)) if at is not None
        ]

    def rule(holds):
        return pa.Check(lambda table: holds(table.__getitem__))

    columns = {name: pa.Column(float, within(*ends), coerce=True) for name, ends in BOUNDS.items()}
    columns["shot"] = pa.Column(int, unique=True)
    columns["process"] = pa.Column(str, pa.Check.isin(PROCESSES))
    schema = pa.DataFrameSchema(columns, list(map(rule, RULES.values())))
    in_database = "://" in data
    table = pd.read_sql("heats", data) if in_database else pd.read_excel(data, engine="calamine")
    try:
        schema.validate(table, lazy=True)
    except pa.errors.SchemaErrors as error:
        cases = error.failure_cases
    bad = table.index.isin(cases["index"])
    findings = cases.drop_duplicates(["index", "check"]).astype(str)
    for name, rows in (("good", table[~bad]), ("bad", table[bad]), ("cases", findings)):
        if in_database:
            rows.to_sql(name, data, index=False, if_exists="replace", chunksize=50_000)
        else:
            rows.to_excel(out / f"{name}.xlsx", index=False, engine="xlsxwriter")
    return bad.sum()


if __name__ == "__main__":
    peer, data, out, bad = sys.argv[1:]
    assert {"dataframely": dataframely, "pandera": pandera}[peer](data, Path(out)) == int(bad)
