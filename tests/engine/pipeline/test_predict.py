import numpy as np
import pandas as pd
import pytest

import tundish
from tests.simulated_alloys import PARTS, simulate

TRAIN, TRUTH = simulate(200), simulate(300, 1)
NEW = TRUTH.drop(columns=["YTS", "EL", "corrosion"])


def predict(new, target="YTS", train=TRAIN, completer="extra_trees", **options):
    return tundish.predict(new, train=train, target=target, completer=completer, **options)


def coverage(table):
    return TRUTH["YTS"].between(table["YTS_low"], table["YTS_high"])


def test_the_best_model_predicts_with_calibrated_intervals():
    result = predict(NEW, completer=None)
    validation = result.targets["YTS"].validation
    assert validation.error == min(validation.errors.values()) and len(validation.errors) == 5
    assert validation.inputs == list(NEW)
    assert (result.table["YTS"] - TRUTH["YTS"]).abs().mean() < 13
    assert 0.85 <= coverage(result.table).mean() <= 0.96


def test_a_class_comes_with_its_probability():
    table = predict(NEW, "corrosion").table
    right = np.mean(table["corrosion"] == TRUTH["corrosion"])
    assert right > 0.93
    assert table["corrosion_probability"].mean() == pytest.approx(right, abs=0.05)


def test_small_whole_numbers_are_classes_unless_told_otherwise():
    graded = TRAIN.assign(grade=TRAIN["corrosion"].map({"good": 1.0, "fair": 2.0, "poor": 3.0}))
    assert set(predict(NEW, "grade", graded).table["grade"]) == {1, 2, 3}
    assert "grade_low" in predict(NEW, "grade", graded, kind="number").table


def test_intervals_hold_for_rows_with_blanks():
    table = predict(NEW.assign(temper=NEW["temper"].mask(NEW.index < 150))).table
    width = table["YTS_high"] - table["YTS_low"]
    assert 0.84 <= coverage(table).mean() <= 0.96
    assert width[:150].mean() > 1.3 * width[150:].mean()


def test_the_order_of_the_columns_makes_no_difference():
    assert predict(NEW, train=TRAIN.iloc[:, ::-1]).table.equals(predict(NEW).table)


def test_strange_rows_are_marked():
    new = NEW.copy()
    new.loc[0, PARTS] = [86, 1, 1, 0, 12]
    new.loc[1, "ageing_temp"] = 500
    new.loc[2, "temper"] = "H18"
    outside = predict(new).table["YTS_outside"]
    assert outside[:3].all() and outside[3:].mean() < 0.03


def test_measured_values_are_kept_and_never_used():
    table = predict(NEW.assign(YTS=TRUTH["YTS"].mask(TRUTH.index >= 10))).table
    assert table["YTS"][:10].tolist() == TRUTH["YTS"][:10].tolist()
    assert table["YTS_filled"].tolist() == [0] * 10 + [1] * 290
    assert table["YTS_low"].tolist() == predict(NEW).table["YTS_low"].tolist()


def test_predictions_are_not_learned_from():
    train = pd.concat([TRAIN, predict(NEW).table])
    assert predict(NEW, train=train).targets["YTS"].validation.rows == len(TRAIN)


def test_a_few_fractions_are_read_as_the_training_table_is():
    train, new = (table.assign(**(table[PARTS] / 100)) for table in (TRAIN, NEW))
    table = predict(new.drop(columns="Al"), train=train, rules="alloys").table
    assert (table["YTS"] - TRUTH["YTS"]).abs().mean() < 20


def test_labels_that_happen_to_be_digits_still_match():
    train, new = (t.assign(temper=t["temper"].map({"O": "soft", "T6": "6"})) for t in (TRAIN, NEW))
    new = new[new["temper"] == "6"].assign(temper=6)
    assert predict(new, train=train).table["YTS_outside"].mean() < 0.03


def test_the_command_writes_the_table_and_an_escaped_report(cli, tmp_path):
    name = "<b>YTS</b>"
    TRAIN.rename(columns={"YTS": name}).to_csv(tmp_path / "train.csv", index=False)
    NEW[:1].to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    ran = cli(
        *("predict", tmp_path / "new.csv", "--train", tmp_path / "train.csv", "--completer", "knn"),
        *("--target", name, "--target", "corrosion", "--out", tmp_path / "out.csv"),
    )
    assert ran.code == 0 and "Did not use EL" in ran.out
    table = pd.read_csv(tmp_path / "out.csv")
    assert table[PARTS].equals(NEW[PARTS][:1]) and table[name].between(50, 500).all()
    report = (tmp_path / "out.html").read_text()
    assert "Predicted against measured" in report and name not in report


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (NEW[:0], "no rows"),
        (pd.DataFrame({"other": [1, 2]}), "nothing to learn"),
        (NEW[:1].assign(Cu="lots"), 'has the text "lots"'),
        (NEW.assign(**(NEW[PARTS] / 100)), "adds up to 100"),
        (NEW.assign(**(NEW[PARTS] / 100))[:1], "adds up to 100"),
    ],
)
def test_bad_input_is_explained(new, message):
    with pytest.raises(tundish.TundishError, match=message):
        predict(new)


def test_another_spelling_of_a_category_or_header_gives_the_same_answers():
    respelt = NEW.assign(temper=NEW["temper"].str.lower())
    respelt = respelt.rename(columns={"ageing_temp": "Ageing temp (°C)"})
    assert predict(respelt).table["YTS"].equals(predict(NEW).table["YTS"])


@pytest.mark.parametrize(("rows", "amount"), [(1, 3), (300, 0.5)])
def test_a_part_that_no_known_row_has_is_far_outside(rows, amount):
    lithium = np.where(NEW.index % 2, 0, amount)
    table = predict(NEW.assign(Al=NEW["Al"] - lithium, Li=lithium)[:rows]).table
    assert table["YTS_outside"][::2].all() and table["YTS_outside"][1::2].sum() < 15


def test_intervals_hold_for_full_rows_and_for_those_with_gaps_alike():
    gappy = NEW.index % 3 == 0
    table = predict(NEW.assign(temper=NEW["temper"].mask(gappy))).table
    widths = table["YTS_high"] - table["YTS_low"]
    assert widths[~gappy].mean() < widths[gappy].mean() / 2
    assert min(coverage(table)[gappy].mean(), coverage(table)[~gappy].mean()) > 0.82


def test_a_row_that_gives_nothing_is_far_outside():
    new = NEW[:20].reindex(range(21)).assign(note=[f"n{row}" for row in range(21)])
    assert predict(new).table["YTS_outside"].iloc[-1] == 1


def test_answers_line_up_with_the_callers_index():
    new = NEW[NEW["temper"] == "T6"]
    assert predict(new).table["Cu"].equals(new["Cu"])
