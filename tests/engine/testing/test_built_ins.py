import io
import sqlite3
import sys
from contextlib import closing

import pyarrow as pa
import pytest

import tundish
from tundish.testing import check_plugin
from tundish.testing.samples import heats

RULES = {
    "check": {"check": "temp > 7 * pressure"},
    "composition": {"composition": "composition", "lowest": 99, "highest": 101, "others_below": 50},
    "length": {"column": "heat", "max_length": 2},
    "limits": {"limits": "windows"},
    "max_blank": {"column": "temp", "max_blank": 0},
    "never": {"column": "pressure", "never": [0]},
    "not_rare": {"not_rare": "process"},
    "pattern": {"column": "heat", "pattern": "H[0-9]"},
    "range": {"column": "temp", "min": 400},
    "required": {"required": "temp"},
    "rows": {"min_rows": 100},
    "sum": {"sum": ["Al", "Si", "Mg"], "equals": 100, "tolerance": 0.5},
    "unique": {"unique": "heat"},
    "values": {"column": "process", "values": ["liquid"]},
    "readable": {"column": "temp", "readable": "number"},
}
WINDOWS = {"windows": {"by": "process", "rows": [{"process": "liquid", "temp min": 690}]}}
ARGUMENTS = {"round": ["temp", "1"], "matches": ["heat", "'H1.*'"]}


def sample_for(name, folder, monkeypatch):
    table = heats()[["heat", "process", "temp"]]
    if name == "dask":
        import dask.dataframe as dd

        return dd.from_pandas(table, npartitions=3)
    if name == "sql":
        with closing(sqlite3.connect(folder / "plant.db")) as connection:
            table.to_sql("heats", connection, index=False)
        return f"sqlite:///{folder}/plant.db#heats"
    table.to_csv(folder / "lot.csv", index=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper((folder / "lot.csv").open("rb")))
    return {"pandas": table, "arrow": pa.table(table), "folder": folder, "pipe": "-"}.get(name)


@pytest.mark.parametrize("plugin", tundish.installed().of(), ids=lambda p: f"{p.kind}-{p.name}")
def test_every_built_in_keeps_its_contract(plugin, tmp_path, monkeypatch):
    if plugin.kind == "rule":
        check_plugin(plugin(**RULES[plugin.name]), ruleset={"tables": WINDOWS})
    elif plugin.kind == "format":
        check_plugin(plugin, data=sample_for(plugin.name, tmp_path, monkeypatch))
    else:
        check_plugin(plugin, arguments=ARGUMENTS.get(plugin.name, ()))
