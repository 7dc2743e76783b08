"""Simulated alloys, whose true properties are known for any composition."""

import numpy as np
import pandas as pd

PARTS = ["Al", "Cu", "Mg", "Zn", "Si"]
_SERIES = np.array([[4, 1, 0.1, 0.4], [0.1, 3.5, 0.1, 0.2], [1, 2, 6, 0.1], [0.2, 0.7, 0.1, 1.2]])


def true_strength(table):
    hardening = 62 * table["Cu"] ** 0.8 + 34 * table["Mg"] + 26 * table["Zn"] + 45 * table["Si"]
    ageing = 1 - ((table["ageing_temp"] - 160) / 110) ** 2
    return 40 + hardening * np.where(table["temper"] == "T6", ageing, 0.45)


def true_corrosion(table):
    attack = table["Cu"] + 0.15 * table["Zn"]
    return np.select([attack < 0.8, attack < 2.7], ["good", "fair"], "poor")


def simulate(rows=200, seed=0):
    random = np.random.default_rng(seed)
    minor = _SERIES[random.choice(4, rows, p=[0.25, 0.35, 0.2, 0.2])]
    minor = (minor * random.uniform(0.6, 1.3, minor.shape)).round(2)
    table = pd.DataFrame(np.c_[(100 - minor.sum(axis=1)).round(2), minor], columns=PARTS)
    table["temper"] = random.choice(["O", "T6"], rows, p=[0.3, 0.7])
    table["ageing_temp"] = random.choice([120, 140, 160, 180, 200], rows)
    strength = true_strength(table)
    table["YTS"] = (strength * random.normal(1, 0.04, rows)).round()
    table["EL"] = (26 * np.exp(-strength / 420) * random.normal(1, 0.07, rows)).round(1)
    table["corrosion"] = true_corrosion(table)
    return table
