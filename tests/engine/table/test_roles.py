import numpy as np
import pandas as pd
import pytest

from tundish.table.roles import column_roles

LUCK = np.random.default_rng(0)
ROWS = 400
EVERY = np.arange(ROWS)


def among(*values):
    return LUCK.choice(values, ROWS)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("temp", LUCK.normal(700, 5, ROWS), "measurement"),
        ("temp", np.sort(LUCK.normal(700, 5, ROWS)), "measurement"),
        ("rpm", LUCK.normal(1500, 200, ROWS).round(), "measurement"),
        ("cycles_to_failure", LUCK.choice(10**6, ROWS, replace=False), "measurement"),
        ("setpoint", among(1450, 1500, 1550), "measurement"),
        ("defect_count", among(0, 1, 2, 3), "measurement"),
        ("mold_temp", among(180, 200, 220), "measurement"),
        ("mold_code", among(1, 2, 5), "category"),
        ("MachineID", among(1, 2, 5), "category"),
        ("furnace", among(1, 5), "category"),
        ("unhelpful", among(8412, 8573, 8722, 8917), "category"),
        ("failed", among(0, 1), "category"),
        ("checked", among(True, False), "category"),
        ("route", among("cast and aged at a low temperature", "rolled"), "category"),
        ("heat", [f"H{row}" for row in EVERY], "identifier"),
        ("Batch No.", EVERY // 3, "identifier"),
        ("unhelpful", LUCK.choice(5 * ROWS, ROWS, replace=False), "identifier"),
        ("unhelpful", EVERY % 50, "counter"),
        ("count", LUCK.integers(1, 300, ROWS), "counter"),
        ("at", pd.date_range("2024-01-01", periods=ROWS), "timestamp"),
        ("at", [f"08:{row % 60:02}:00" for row in EVERY], "timestamp"),
        ("at", 1_700_000_000 + 61 * EVERY, "timestamp"),
        ("hour", EVERY * 7 % 24, "timestamp"),
        ("note", [f"crack near gate {row}" for row in EVERY], "free text"),
        ("line", np.ones(ROWS), "constant"),
        ("spare", np.full(ROWS, np.nan), "empty"),
    ],
)
def test_roles(name, values, role):
    table = pd.DataFrame({name: values, "pressure": np.linspace(0, 1, ROWS)})
    assert column_roles(table)[name] == role


def test_a_count_is_a_measurement_when_nothing_else_is():
    assert column_roles(pd.DataFrame({"id": EVERY, "x": EVERY})) == {
        "id": "identifier",
        "x": "measurement",
    }
