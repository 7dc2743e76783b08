import numpy as np
import pandas as pd
import pytest

import tundish
from tundish.contracts.balancer import Balanced


def furnaces(ok=30, bad=8):
    random, rows = np.random.default_rng(0), ok + bad
    label = np.array(["ok"] * ok + ["bad"] * bad)
    return pd.DataFrame(
        {
            "temp": (random.normal(700, 5, rows) + 40 * (label == "bad")).round(1),
            "furnace": random.choice([1, 5], rows),
            "shift": random.choice(["day", "night"], rows),
            "label": label,
        }
    )


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")


@pytest.mark.parametrize("coded", ["furnace", "opaque"])
def test_b31_categories_stay_categories_and_real_rows_unchanged(cli, write, tmp_path, coded):
    table = furnaces().rename(columns={"furnace": coded}).assign(line="L1", lot=None)
    table["lot"] = [f"A{row:03}" for row in range(38)]
    table.loc[33, ["temp", "shift"]] = None
    source = write("in.csv", table.to_csv(index=False, float_format="%.2f"))
    ran = cli("balance", source, "--label", "label", "--out", tmp_path / "out.csv")
    assert ran.out.startswith("Balanced by hybrid: 38 rows, 11 of them new.")
    out = as_text(tmp_path / "out.csv")
    assert list(out) == [*table, "synthetic"]
    real, made = (out[out.synthetic == mark].drop(columns="synthetic") for mark in "01")
    assert len(real.merge(as_text(source))) == len(real) == 27
    assert (real.label == "bad").sum() == 8
    assert set(made[coded]) == {"1", "5"}
    assert set(made["shift"]) <= {"day", "night"}
    assert made.temp.str.fullmatch(r"7\d\d(\.\d)?").all()
    assert (set(made.label), set(made.line), set(made.lot)) == ({"bad"}, {"L1"}, {""})


def test_b30_a_small_class_uses_fewer_neighbours():
    result = tundish.balance(furnaces(20, 3), label="label")
    assert result.classes["bad"].after == 12
    assert 'The class "bad" has only 3 rows, so each has 2 neighbours instead of 5.' in result.notes


def test_b30_a_class_of_one_is_refused():
    with pytest.raises(tundish.TundishError, match=r'"bad" has 1 row, and at least 2 are needed'):
        tundish.balance(furnaces(20, 1), label="label")


def test_b32_classes_far_apart_reach_the_balance():
    table = pd.DataFrame({"x": [*range(20), *range(1000, 1008)], "y": [0] * 20 + [1] * 8})
    out = tundish.balance(table, label="y", balancer="cluster_smote").table
    assert out.y.value_counts().to_dict() == {0: 20, 1: 20}
    assert out.x[out.synthetic == 1].between(1000, 1007).all()
    pd.testing.assert_frame_equal(out.iloc[:28, :2], table)


def test_a_second_run_keeps_the_marks_of_the_first():
    first = tundish.balance(furnaces(), label="label", balancer="cluster_smote", r2=2).table
    second = tundish.balance(first, label="label", balancer="cluster_smote").table
    assert list(second) == list(first)
    assert second.synthetic.tolist() == [0] * 38 + [1] * 22


def test_new_rows_are_in_the_files_own_unit_and_rejected_rows_teach_nothing():
    table = furnaces().rename(columns={"temp": "temp (K)"})
    table.loc[37, "temp (K)"] = 9000
    rules = {"tundish": 1, "columns": {"temp": {"unit": "degC", "max": 1000}}}
    out = tundish.balance(table, label="label", rules=rules).table
    assert out["temp (K)"][out.synthetic == 1].between(720, 760).all()
    assert (out["temp (K)"] == 9000).sum() == 1


def test_a_decimal_comma_becomes_a_point_in_every_row(write, tmp_path):
    source = write("in.csv", furnaces().to_csv(index=False, sep=";", decimal=","))
    result = tundish.balance(source, label="label", out=tmp_path / "out.csv")
    assert as_text(tmp_path / "out.csv").temp.str.fullmatch(r"\d{3}(\.\d)?").all()
    assert result.table.temp.between(680, 760).all()


def test_a_third_party_balancer_is_used_and_vetted(install):
    class Slice(tundish.Balancer):
        name = "slice"
        repeats: int = 1

        def balance(self, rows, labels, seed):
            return Balanced(np.repeat(np.arange(22, len(rows)), self.repeats))

    install(Slice)
    assert tundish.balance(furnaces(), label="label", balancer="slice").classes["ok"].kept == 8
    with pytest.raises(tundish.TundishError, match='"slice" kept a row twice'):
        tundish.balance(furnaces(), label="label", balancer={"slice": {"repeats": 2}})


def test_a_column_of_the_users_own_is_not_overwritten_by_the_mark():
    with pytest.raises(tundish.TundishError, match='"synthetic" of its own'):
        tundish.balance(furnaces().assign(synthetic="ester oil"), label="label")
