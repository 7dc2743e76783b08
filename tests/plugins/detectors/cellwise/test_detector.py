import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tundish.contracts.detector import UNSEEN, Features
from tundish.plugins.detectors.cellwise import Cellwise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def features(table):
    table = pd.DataFrame(table).rename(columns=str)
    numbers, texts = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    coded = [pd.factorize(texts[name], sort=True) for name in texts]
    codes = np.array([code for code, _ in coded], dtype=np.int32).reshape(-1, len(table)).T
    labels = tuple(tuple(found) for _, found in coded)
    return Features(numbers.to_numpy(float), codes, tuple(numbers), tuple(texts), labels)


def flags(table, history=None):
    """The reasons for each flagged row."""
    detector, rows = Cellwise(), features(table)
    state = detector.fit(rows if history is None else features(history), 0)
    flagged = np.flatnonzero(detector.score(state, rows) > 1)
    reasons = detector.explain(state, rows[flagged], trained=history is None)
    return dict(zip(flagged.tolist(), reasons, strict=True))


def blamed(table, history=None):
    return {row: reasons[0].column for row, reasons in flags(table, history).items()}


def heats(rows=400, seed=0):
    """Simulated: two alloys, whose strength is a curved function of Mg and ageing."""
    rng = np.random.default_rng(seed)
    cast = np.arange(rows) % 2 == 0
    si = np.where(cast, 7, 0.6) + rng.normal(0, 0.1, rows)
    mg = np.where(cast, 0.4, 1.0) + rng.normal(0, 0.03, rows)
    hours = rng.uniform(1, 12, rows)
    strength = 200 + 100 * mg + 30 * np.log(hours) + rng.normal(0, 2, rows)
    table = pd.DataFrame({"Si": si, "Mg": mg, "hours": hours, "UTS": strength}).round(2)
    pour = rng.normal(np.where(cast, 700, 730), 3).round(1)
    return table.assign(pour_temp=pour, alloy=np.where(cast, "A356", "6061"))


def test_a_reason_gives_the_value_the_range_and_the_slip():
    table = heats()
    table.loc[10, "Mg"] = 4.1
    (reason,) = flags(table)[10]
    assert reason.column == "Mg"
    assert re.fullmatch(
        r"Mg is 4.1, but .* 0.3\d+ to 0.4\d+; a slipped decimal point\?", reason.message
    )
    assert float(reason.expected.split()[0]) == pytest.approx(0.4, abs=0.05)


def test_a_value_that_is_usual_only_in_other_rows_is_blamed():
    table = heats()
    table.loc[10, "Si"] = table.loc[11, "Si"]
    assert blamed(table) == {10: "Si"}


def test_a_label_that_contradicts_its_row_is_blamed():
    table = heats()
    table.loc[10, "alloy"] = "6061"
    assert flags(table)[10][0].message == 'alloy is "6061", but similar rows have "A356"'


def test_a_category_alone_can_predict_a_number():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"die": np.tile(list("abcd"), 50), "kg": np.tile([5, 20, 9, 14.0], 50)})
    table["kg"] += rng.normal(0, 0.2, 200)
    table.loc[0, "kg"] = 17
    assert blamed(table) == {0: "kg"}


def test_two_wrong_cells_are_both_named():
    table = heats()
    table.loc[10, ["Mg", "pour_temp"]] = 4.1, 70.2
    assert {reason.column for reason in flags(table)[10]} == {"Mg", "pour_temp"}


def test_a_sum_exposes_a_small_error_and_clears_a_rare_value():
    table = heats()
    table.loc[20, "Mg"] = 3.0
    table["Al"] = 100 - table["Si"] - table["Mg"]
    table = table.drop(columns="UTS")
    table.loc[10, "Mg"] += 0.3
    found = flags(table)
    assert found[10][0].column == "Mg"
    assert "the other columns imply" in found[10][0].message
    assert 20 not in found


@pytest.mark.parametrize(
    "spoil",
    [lambda values: 0.0, lambda values: 1449.0, lambda values: values * 1.8 + 32, lambda _: 760.0],
    ids=["zeros", "a code", "another unit", "stuck"],
)
def test_many_alike_errors_do_not_vouch_for_each_other(spoil):
    table = heats()
    table.loc[:29, "pour_temp"] = spoil(table.loc[:29, "pour_temp"])
    assert blamed(table) == dict.fromkeys(range(30), "pour_temp")


def test_copies_of_a_wrong_row_do_not_vouch_for_each_other():
    table = heats()
    table.loc[0, "Si"] = 3.5
    table.iloc[1:8] = table.iloc[[0] * 7]
    assert blamed(table) == dict.fromkeys(range(8), "Si")


def test_a_small_group_that_other_columns_foretell_is_left_alone():
    table = heats(800)
    table.loc[:19, "alloy"] = "A390"
    table.loc[:19, "Si"] = np.random.default_rng(0).normal(30, 0.1, 20)
    assert len(flags(table)) <= 2


def test_blanks_are_not_flagged_and_do_not_hide_an_error():
    table = heats()
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
    table.loc[10, ["Mg", "Si"]] = 4.1, np.nan
    found = blamed(table)
    assert found[10] == "Mg"
    assert len(found) <= len(table) / 100


def test_blanks_and_labels_that_history_never_had_are_not_flagged():
    detector, new = Cellwise(), features(heats(100, seed=1))
    state = detector.fit(features(heats()), 0)
    new.numbers[::2, 0], new.categories[::3] = np.nan, UNSEEN
    assert detector.score(state, new).max() < 1


@pytest.mark.parametrize(("rows", "columns"), [(10, 2), (20, 1), (20, 5), (500, 1), (60, 200)])
def test_one_gross_cell_is_found_in_its_own_training_table(rows, columns):
    table = np.random.default_rng(0).normal(size=(rows, columns))
    table[3, -1] = 50
    assert blamed(table)[3] == str(columns - 1)


def test_values_beside_many_repeats_are_not_flagged():
    assert blamed({"x": [5.0] * 40 + [4.8, 4.9, 5.1, 5.2, 90]}) == {44: "x"}


def test_a_constant_history_flags_any_real_departure():
    assert blamed({"x": [7.0, 900]}, history={"x": [7.0] * 50}) == {1: "x"}


def test_new_rows_score_as_training_rows_do():
    detector, history = Cellwise(), features(heats(1000))
    state = detector.fit(history, 0)
    old = detector.score_held_out(state, history, 0)
    new = detector.score(state, features(heats(1000, seed=1)))
    assert np.quantile(new, [0.5, 0.9]) == pytest.approx(np.quantile(old, [0.5, 0.9]), rel=0.2)


def test_a_row_scores_the_same_alone_and_in_a_batch():
    table = heats().assign(Al=lambda t: 100 - t["Si"] - t["Mg"])
    detector, rows = Cellwise(), features(table.join((table.iloc[:, :5] ** 2).add_suffix("²")))
    state = detector.fit(rows, 0)
    alone = [detector.score(state, rows[row : row + 1])[0] for row in range(20)]
    assert detector.score(state, rows[np.arange(5000) % 400])[4400:4420].tolist() == alone


@pytest.mark.parametrize("damage", [(0, 99), (1, 0), (1, 32_000), (2, 50)])
def test_damaged_trees_are_refused_before_they_are_walked(damage):
    detector, rows = Cellwise(), features(heats(50))
    state = detector.fit(rows, 0)
    state["groves"][0]["nodes"][damage[0]] = damage[1]
    with pytest.raises(ValueError, match="trees do not fit"):
        detector.score(state, rows)


@given(rows=st.sampled_from([5, 12, 40, 150]), width=st.integers(1, 5), seed=st.integers(0, 9999))
def test_awkward_tables_give_finite_scores_and_reasons_about_filled_cells(rows, width, seed):
    rng = np.random.default_rng(seed)
    kinds = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-140, 140),
        lambda: rng.choice([0, 1, 1e150, -1e150, 1e-300], rows, p=[0.6, 0.2, 0.1, 0.05, 0.05]),
        lambda: np.where(rng.random(rows) < 0.9, np.nan, rng.normal(size=rows)),
        lambda: np.full(rows, rng.choice([0, 7, np.nan])),
        lambda: np.arange(rows) + 1e15,
    ]
    table = pd.DataFrame({f"x{i}": kinds[rng.integers(len(kinds))]() for i in range(width)})
    table["kind"] = rng.choice(np.array(["a", "b", None]), rows)
    detector, given_rows = Cellwise(), features(table)
    state = detector.fit(given_rows, seed)
    assert np.isfinite(detector.score(state, given_rows)).all()
    for row, reasons in enumerate(detector.explain(state, given_rows, trained=True)):
        assert all(pd.notna(table.loc[row, reason.column]) for reason in reasons)


def test_a_repeated_wrong_value_is_called_a_sensor_code():
    table = heats()
    table.loc[:9, "pour_temp"] = 1449
    assert flags(table)[0][0].message.endswith("; a sensor code or a stuck reading?")
