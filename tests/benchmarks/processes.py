"""Simulated processes and public tables that the monitoring tests and benchmarks share."""

import numpy as np
from scipy.io.arff import loadarff

SHAPES = ("R15", "aggregation", "flame", "3-spiral")
FAULTS = (1, 4, 5, 11)
FAULT_STARTS = 160


def shape(shared, name):
    """The points of a clustering problem, and their true clusters."""
    table = loadarff(shared / "data" / "shapes" / f"{name}.arff")[0]
    return np.c_[table["x"], table["y"]], np.unique(table["class"], return_inverse=True)[1]


def plant_run(shared, fault=None):
    """A Tennessee Eastman run: the training run, or the test run of a fault (0 is normal)."""
    folder = shared / "data" / "tennessee_eastman"
    if fault is None:
        return np.loadtxt(folder / "d00.dat").T
    return np.loadtxt(folder / f"d{fault:02}_te.dat")


def mixture(seed, modes):
    """150 to 500 rows in 2 to 10 columns. Modes differ in size and spread, 7 spreads apart."""
    random = np.random.default_rng([seed, modes, 7])
    rows, columns = random.integers(150, 501), random.choice([2, 3, 4, 6, 10])
    spreads, sizes = random.uniform(0.4, 1, modes), random.uniform(1, 3, modes)
    turn = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    corners = np.array([[0, 0], [1, 0], [0.5, 0.87]])[:modes] @ turn[:2]
    mode = random.choice(modes, rows, p=sizes / sizes.sum())
    noise = random.normal(size=(rows, columns)) * spreads[mode, None]
    return 7 * spreads.max() * corners[mode] + noise


def two_modes(seed, columns=6):
    """Training rows from a tight and a loose mode, then test rows and whether each is a fault."""
    random = np.random.default_rng(seed)
    apart = np.full(columns, 8 / np.sqrt(columns))

    def normal(rows):
        tight = random.normal(0, 0.3, (2 * rows // 3, columns))
        return np.r_[tight, apart + random.normal(0, 1, (rows // 3, columns))]

    between = apart * random.uniform(0.25, 0.5, (100, 1)) + random.normal(0, 0.2, (100, columns))
    return normal(300), np.r_[normal(600), between], np.arange(700) >= 600
