"""Simulated data to try plugins on."""

import numpy as np
import pandas as pd

from tundish.contracts.detector import Matrix

MARKUP = "<b id=cell>cold</b>"


def measurements(rows: int, seed: int) -> Matrix:
    """Four correlated columns, each with a mean of 0 and a deviation of 1."""
    random = np.random.default_rng(seed)
    return 0.6 * random.normal(size=(rows, 1)) + 0.8 * random.normal(size=(rows, 4))


def heats() -> pd.DataFrame:
    """Eighty sound heats, with a column of each type."""
    si, mg, temp, pressure = (measurements(80, 0) * [0.4, 0.05, 8, 6] + [7, 0.4, 700, 90]).T
    table = pd.DataFrame(
        {
            "heat": [f"H{number}" for number in range(80)],
            "process": np.where(np.arange(80) % 10 == 9, "semi-solid", "liquid"),
            "poured": pd.date_range("2024-01-01", periods=80),
            "Al": 100 - si.round(2) - mg.round(2),
            "Si": si,
            "Mg": mg,
            "temp": temp,
            "pressure": pressure,
            "sound": temp > 695,
        }
    )
    return table.round(dict.fromkeys(table.select_dtypes("number"), 2))


def faulty_heats() -> pd.DataFrame:
    """The same, with a blank row, a repeated heat, an odd process and numbers far out."""
    table = heats().astype({"sound": "boolean"})
    table.loc[5, table.columns[1:]] = None
    table.loc[70, "heat"], table.loc[20, "process"] = "H3", MARKUP
    table.loc[30, "temp"], table.loc[40, "Si"], table.loc[50, "pressure"] = 70, 70, 0
    return table
