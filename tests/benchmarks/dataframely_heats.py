"""The rules of heats.yaml in dataframely. As a script: dataframely_heats.py IN FOLDER"""

import sys
from pathlib import Path

import dataframely as dy
import polars as pl


def _number(low=None, high=None):
    return dy.Float64(nullable=False, min=low, max=high)


class Heats(dy.Schema):
    shot = dy.Int64(primary_key=True)
    process = dy.String(nullable=False, check=lambda text: text.is_in(["liquid", "semi-solid"]))
    Al, Si, Mg, Cu = _number(0, 100), _number(0, 25), _number(0, 12), _number(0, 8)
    solidus, liquidus, pour_temp = _number(), _number(), _number(400, 1000)
    pressure, hold_time, die_temp = _number(0, 1000), _number(0, 3600), _number(0, 600)
    wall_min, wall_max = _number(0), _number(0)
    tensile_strength, yield_strength = _number(0), _number(0)

    @dy.rule()
    def sums_to_100(self):
        return (pl.col("Al") + pl.col("Si") + pl.col("Mg") + pl.col("Cu") - 100).abs() <= 0.5

    @dy.rule()
    def liquid_above_liquidus(self):
        return (pl.col("process") != "liquid") | (pl.col("pour_temp") > pl.col("liquidus"))

    @dy.rule()
    def semi_solid_in_range(self):
        inside = pl.col("pour_temp").is_between(pl.col("solidus"), pl.col("liquidus"))
        return (pl.col("process") != "semi-solid") | inside

    @dy.rule()
    def walls_in_order(self):
        return pl.col("wall_min") <= pl.col("wall_max")

    @dy.rule()
    def yield_below_tensile(self):
        return pl.col("yield_strength") <= pl.col("tensile_strength")


def split(table):
    passed, failure = Heats.filter(table)
    return passed, failure.invalid()


if __name__ == "__main__":
    passed, rejected = split(pl.read_csv(sys.argv[1], schema=Heats.create_empty().schema))
    passed.write_csv(Path(sys.argv[2], "passed.csv"))
    rejected.write_csv(Path(sys.argv[2], "rejected.csv"))
