"""Simulated tables in awkward shapes, each with a ruleset that describes it.

Every table has readings `x0`, `x1`, ..., a `strength` that follows them and a `result`.
"""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

LOW, HIGH = 0, 200
ROWS_PER_GROUP = 30
WORDS = ["amber", "basalt", "cobalt", "dross", "ember", "flux", "grit", "hearth"]


def plain(rows, width=12):
    luck = np.random.default_rng(rows)
    mixing = np.random.default_rng(width).normal(size=(3 + width // 10, width))
    hidden = luck.normal(size=(rows, len(mixing)))
    readings = hidden @ mixing / np.sqrt(len(mixing)) + 0.25 * luck.normal(size=(rows, width))
    table = pd.DataFrame(100 + 8 * readings).add_prefix("x").round(2)
    strength = 300 + 20 * readings[:, 0] + 15 * np.tanh(readings[:, 1]) + luck.normal(0, 3, rows)
    failing = (readings[:, 2] > np.quantile(readings[:, 2], 0.9)) & (luck.random(rows) < 0.8)
    return table.assign(strength=strength.round(1), result=np.where(failing, "fail", "ok"))


def wide(rows):
    return plain(rows, 198)


def mostly_text(rows):
    table, luck = plain(rows, 3), np.random.default_rng(1)
    labels = {f"label{n}": luck.choice(WORDS[: 2 + n % 7], rows) for n in range(14)}
    notes = {f"note{n}": list(map(" ".join, luck.choice(WORDS, (rows, 6)))) for n in range(3)}
    return table.assign(**labels, **notes, part=[f"P{row:07}" for row in range(rows)])


def half_blank(rows):
    table = plain(rows)
    blank = np.random.default_rng(1).random(table.shape) < 0.5
    return table.mask(blank & table.columns.str.startswith("x"))


def a_third_bad(rows):
    table, luck = plain(rows), np.random.default_rng(1)
    wrong = luck.integers(36, size=(rows, 1)) == np.arange(table.shape[1])
    for place, name in enumerate(table.columns[:12]):
        table.loc[wrong[:, place], name] *= 10
    return table


def grouped(rows):
    return plain(rows).assign(lot=[f"L{row // ROWS_PER_GROUP}" for row in range(rows)])


def with_remarks(rows):
    remarks = ['runner 2" short', "cold lap, left side", "reworked\nby hand", "none"]
    return plain(rows).assign(remark=np.random.default_rng(1).choice(remarks, rows))


@dataclass(frozen=True)
class Shape:
    name: str
    make: object
    rows: int
    """Of the large table. The small one has a tenth."""
    suffix: str = ".csv"
    quoting: int = csv.QUOTE_MINIMAL
    by: tuple = ()

    def write(self, table, path):
        if self.suffix == ".xlsx":
            table.to_excel(path, index=False, engine="xlsxwriter")
        else:
            table.to_csv(path, index=False, quoting=self.quoting)

    def files(self, folder, rows):
        """Write a table, its two rulesets, and a copy that lacks a fifth of the strengths."""
        case, table = Case(folder / f"{self.name} {rows}", self.suffix), self.make(rows)
        case.folder.mkdir()
        self.write(table, case.data)
        self.write(table.assign(strength=table["strength"].mask(table.index % 5 == 0)), case.gaps)
        head = {"tundish": 1, "name": "timing"}
        columns = {name: _declared(table[name]) for name in table}
        case.rules.write_text(json.dumps(head | {"columns": columns}), encoding="utf-8")
        case.detect.write_text(json.dumps(head | {"detect": {"by": self.by}}), encoding="utf-8")
        return case


class Case:
    """Where the files of one table are."""

    def __init__(self, folder, suffix):
        self.folder = Path(folder)
        self.data, self.gaps = self.folder / f"data{suffix}", self.folder / f"gaps{suffix}"
        self.rules, self.detect = self.folder / "rules.yaml", self.folder / "detect.yaml"
        self.model, self.out = self.folder / "model.tundish", self.folder / "out"
        self.table_out, self.inferred = self.folder / f"out{suffix}", self.folder / "inferred.yaml"


def _declared(column):
    if column.name.startswith("x"):
        return {"type": "number", "min": LOW, "max": HIGH}
    if column.dtype.kind == "f":
        return {"type": "number", "min": LOW}
    if column.nunique() <= len(WORDS):
        return {"type": "text", "values": sorted(column.unique())}
    return {"type": "text", "pattern": "[A-Za-z0-9 ]+"}


PLAIN = Shape("14 columns", plain, 20_000)
SHAPES = [
    PLAIN,
    Shape("200 columns", wide, 10_000),
    Shape("mostly text", mostly_text, 20_000),
    Shape("half blank", half_blank, 20_000),
    Shape("a third of the rows bad", a_third_bad, 20_000),
    Shape(f"in groups of {ROWS_PER_GROUP}", grouped, 30_000, by=("lot",)),
    Shape("quoted fields", with_remarks, 20_000, quoting=csv.QUOTE_ALL),
    Shape("Excel", plain, 10_000, suffix=".xlsx"),
]
