import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score

import tundish
from tests.simulated_parts import parts
from tundish.ruleset.expression import Expression

FLAGS = ["TWF", "HDF", "PWF", "OSF", "RNF"]


@pytest.fixture(scope="module")
def log():
    return parts(6000, numbers=5, categories=2)


@pytest.fixture(scope="module")
def mined(log):
    return tundish.mine(log, label="result")


def read(path):
    return pd.read_csv(path, encoding="utf-8-sig")


def assert_counted_on(rules, table):
    assert len(rules)
    for rule in rules.itertuples():
        rows, members = Expression(rule.when).holds(table), table.result == rule.then
        assert rule.support == pytest.approx(rows[members].mean())
        assert rule.confidence == pytest.approx(members[rows].mean())
        assert rule.lift == pytest.approx(members[rows].mean() / members.mean())


def test_the_planted_causes_are_found_and_nothing_else(mined, log):
    found = {frozenset(Expression(rule.when).names) for rule in mined.failure_rules}
    assert found == {frozenset(names) for names in (["x0"], ["x1", "c0"], ["x2", "x3"])}
    assert {"x0 < 77", "x3 - x2 < -24"} < {rule.when for rule in mined.rules}
    assert_counted_on(mined.frame, log)


@pytest.mark.parametrize("balancer", ["hybrid", "random", "key_rule", "cluster_smote"])
def test_figures_come_from_the_real_rows_whatever_the_balancer(log, balancer):
    result = tundish.mine(log, label="result", balancer=balancer)
    assert len(result.failure_rules) == 3
    assert_counted_on(result.frame, log)


def test_synthetic_rows_in_the_input_are_never_counted(log):
    balanced = tundish.balance(log, label="result", balancer="cluster_smote", r2=4).table
    assert_counted_on(tundish.mine(balanced, label="result").frame, log)


@pytest.mark.parametrize("bins", ["outcome", "width", "quantile"])
def test_both_miners_give_the_same_pruned_rules_within_the_limits(log, bins):
    options = {"bins": bins, "min_support": 0.05, "min_confidence": 0.1, "max_conditions": 2}
    ours, theirs = (
        tundish.mine(log, label="result", miner=miner, **options).frame
        for miner in ("eclat", "fpgrowth")
    )
    pd.testing.assert_frame_equal(ours, theirs)
    assert_counted_on(ours, log)
    assert ours.support.min() >= 0.05
    assert ours.confidence.min() >= 0.1
    for pair in combinations(ours.itertuples(), 2):
        short, long = sorted(pair, key=lambda rule: len(rule.when))
        if short.then == long.then and set(short.when.split(" and ")) < set(
            long.when.split(" and ")
        ):
            assert long.confidence > short.confidence


@pytest.mark.parametrize(("rows", "balancer"), [(60, "none"), (400, "hybrid"), (4000, "none")])
def test_shuffled_labels_give_no_rules(log, rows, balancer):
    for seed in range(4):
        labels = np.random.default_rng(seed).permutation(rows) < rows * (0.05 + 0.13 * seed)
        result = tundish.mine(log[:rows].assign(result=labels), label="result", balancer=balancer)
        assert not result.rules
        assert "Nothing stands out from chance" in result.advice


def test_check_warns_on_exactly_the_rows_counted(cli, write, tmp_path, log):
    table = log.rename(columns={"x0": "p {bar}", "x2": "if", "x3": "模温 `2`", "c0": "die: no"})
    dies = log.c0.replace("B", 'B 2"')
    table["die: no"] = dies.mask(log.index % 9 == 0, dies.str.lower())
    table = table.astype({"p {bar}": object})
    table.loc[::7, "p {bar}"], table.loc[::11, ["if", "die: no"]] = "NA", None
    table.loc[::50, "p {bar}"] = "70-80"
    source = write("log.csv", table.to_csv(index=False))
    result = tundish.mine(source, label="result", out=tmp_path / "mined")
    assert len(result.failure_rules) >= 3
    ran = cli("check", source, "--rules", tmp_path / "mined/ruleset.yaml", "--out", tmp_path / "c")
    assert ran.code == 0
    findings = read(tmp_path / "c/findings.csv")
    assert findings.rule.value_counts().to_dict() == {
        r.name: r.matches for r in result.failure_rules
    }
    assert (log.result[findings.row.unique() - 1] == "fail").sum() == result.explained
    assert findings.message.str.contains("p {bar} is below", regex=False).any()


def test_a_ruleset_gives_its_units_and_keeps_rejected_rows_out(write, tmp_path, log):
    table = log.assign(
        x4=log.x4.mask(log.index < 300, -1), result=log.result.mask(log.index < 300, "fail")
    )
    source = write("log.csv", table.rename(columns={"x0": "x0 (cm)"}).to_csv(index=False))
    rules = write("plant.yaml", "tundish: 1\ncolumns: {x0: {unit: mm}, x4: {min: 0}}")
    result = tundish.mine(source, label="result", rules=rules, out=tmp_path / "mined")
    assert sum(result.classes.values()) == 5700
    assert "x0 < 770" in result.frame.when.tolist()
    assert "x4" not in "".join(result.frame.when)
    tundish.check(source, rules=tmp_path / "mined/ruleset.yaml", out=tmp_path / "c")
    warned = read(tmp_path / "c/findings.csv").query("row > 300").rule.value_counts()
    assert warned.to_dict() == {rule.name: rule.matches for rule in result.failure_rules}


def test_predictions_are_spelled_as_the_input_and_scored(cli, write, tmp_path, log):
    table = log.assign(result=(log.result == "fail").astype(float))
    train = write("train.csv", table[:4500].to_csv(index=False))
    test = write("test.csv", table[4500:].to_csv(index=False))
    ran = cli("mine", train, "--label", "result", "--test", test, "--compare", "--out", tmp_path)
    assert (tmp_path / "predictions.csv").read_text("utf-8-sig").split()[:2] == [
        "row,predicted",
        "1,0.0",
    ]
    truth, said = table.result[4500:], read(tmp_path / "predictions.csv").predicted
    accuracy, recall, f1 = (f(truth, said) for f in (accuracy_score, recall_score, f1_score))
    assert f1 > 0.85
    assert f"accuracy {accuracy:.3f}, true-positive rate {recall:.3f}, F1 {f1:.3f}" in ran.out
    assert all(f"\n  {name} " in ran.out for name in ("none", "random", "hybrid"))
    assert "Does balancing help?" in (tmp_path / "report.html").read_text()


def test_test_rows_need_only_the_columns_that_the_rules_use(log):
    new = log.drop(columns=["result", "x4", "c1"])[:1].assign(x0=60, c0=None)
    assert tundish.mine(log, label="result", test=new).predictions.predicted.tolist() == ["fail"]
    with pytest.raises(tundish.TundishError, match=r'no column "x0".*The rules need it'):
        tundish.mine(log, label="result", test=new.drop(columns="x0"))


def test_several_classes_and_which_of_them_fail(log):
    grade = np.select([log.x0 < 102, log.x1 > 115], ["cold", "porous"], "good")
    table = log.assign(result=grade)
    result = tundish.mine(table, label="result", test=table)
    assert result.failures == ["cold", "porous"]
    assert result.test.accuracy > 0.99
    chosen = tundish.mine(table, label="result", failure="Porous")
    assert {rule.then for rule in chosen.failure_rules} == {"porous"}


def test_spellings_of_one_class_are_merged_and_a_stray_class_is_named(log):
    labels = ["OK.", "ｏｋ", "Fail", "okk", *log.result[4:]]
    result = tundish.mine(log.assign(result=labels), label="result")
    assert list(result.classes) == ["ok", "fail", "okk"]
    assert 'Classes of a single row, which may be slips: "okk".' in result.notes


def test_identifiers_are_left_out_and_a_giveaway_is_named(log):
    table = log.sort_values("result").assign(
        serial=range(len(log)), rework=lambda t: (t.result == "fail") & (t.x4 > 140)
    )
    result = tundish.mine(table, label="result")
    assert "serial" not in "".join(result.frame.when)
    assert [warning.split()[0] for warning in result.warnings] == ['"rework"']


def test_the_report_shows_each_rule_and_keeps_text_as_text(tmp_path, log):
    result = tundish.mine(log.rename(columns={"x0": "<b>x</b>"}), label="result", out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "When &lt;b&gt;x&lt;/b&gt; is below 77" in page
    assert "<b>x" not in page
    assert page.count("<article") == len(result.rules) <= page.count("<figure")


def test_b28_no_rule_is_a_plain_message_and_leaves_no_old_ruleset(cli, write, tmp_path):
    source, stale = write("t.csv", "a,b\np,w\nq,x\nr,y\ns,z\n"), write("out/ruleset.yaml", "old")
    ran = cli("mine", source, "--label", "b", "--min-support", 0.5, "--out", tmp_path / "out")
    assert (ran.code, ran.err) == (0, "")
    assert "No rules found" in ran.out
    assert "lower --min-support" in ran.out
    assert read(tmp_path / "out/rules.csv").empty
    assert not stale.exists()


def test_a_weak_pattern_is_named_with_the_limit_that_hid_it(log):
    failed = np.random.default_rng(0).random(len(log)) < np.where(log.c0 == "A", 0.15, 0.005)
    advice = tundish.mine(log.assign(result=failed), label="result").advice
    assert advice.startswith("The strongest pattern, c0 is A,")
    assert advice.endswith("Try a lower --min-confidence.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "reslt"}, 'Did you mean "result"'),
        ({"label": "line"}, 'only one class, "L1"'),
        ({"label": "x0"}, "at most 50"),
        ({"failure": "scrap"}, 'no class "scrap"'),
        ({"min_support": 5}, "--min-support is 5, but it should be less than or equal to 1"),
        ({"r1": 10}, "--r1 needs a balancer"),
    ],
)
def test_bad_input_says_what_to_change(log, options, message):
    with pytest.raises(tundish.TundishError, match=message):
        tundish.mine(log.assign(line="L1"), **{"label": "result"} | options)


def test_a_support_that_would_explode_is_refused():
    with pytest.raises(tundish.TundishError, match="Raise --min-support"):
        tundish.mine(parts(3000, numbers=60), label="result", bins="quantile", min_support=1e-5)


def test_ai4i_gives_up_its_generating_rules(shared):
    result = tundish.mine(shared / "data/ai4i/ai4i2020.csv", label="Machine_failure", ignore=FLAGS)
    found = "\n".join(rule.when for rule in result.failure_rules)
    assert re.search(r"`Process temperature \[K]` - `Air temperature \[K]` < 8\.[67]\b", found)
    assert "`Rotational speed [rpm]` < 1380" in found
    assert "`Tool wear [min]` * `Torque [Nm]` > 11000" in found
    assert "`Rotational speed [rpm]` * `Torque [Nm]` > 86000" in found
    assert not result.warnings


def test_die_casting_has_a_low_pressure_rule_and_a_giveaway(shared):
    result = tundish.mine(shared / "data/die_casting/test_v0.csv", label="passorfail")
    assert result.rules[0].when.startswith("cast_pressure < ")
    assert [warning.split()[0] for warning in result.warnings] == ['"tryshot_signal"']


@pytest.mark.parametrize(
    ("label", "common", "rare", "failure"),
    [
        ("failed", 1, 0, "1"),
        ("is_ok", False, True, "False"),
        ("state", "scrap", "fine", "scrap"),
        ("passorfail", 0, 1, "1"),
        ("no_defect", 1, 0, "0"),
    ],
)
def test_the_spelling_says_which_class_fails_even_if_it_is_the_largest(
    label, common, rare, failure
):
    x = np.random.default_rng(0).normal(size=200)
    table = pd.DataFrame({"x": x, label: np.where(x > -1, common, rare)})
    assert tundish.mine(table, label=label).failures == [failure]


def test_a_ruleset_mined_from_decimal_commas_checks_points_too(log, tmp_path):
    log.to_csv(tmp_path / "commas.csv", index=False, sep=";", decimal=",")
    log.to_csv(tmp_path / "points.csv", index=False)
    tundish.mine(tmp_path / "commas.csv", label="result", out=tmp_path)
    for name in ("commas.csv", "points.csv"):
        assert tundish.check(tmp_path / name, rules=tmp_path / "ruleset.yaml").ok


def test_a_test_table_with_other_classes_is_refused_rather_than_scored(log):
    with pytest.raises(tundish.TundishError, match="Spell the classes alike"):
        tundish.mine(log, label="result", test=log.assign(result=log.index % 2))


def test_a_test_table_without_failures_has_no_f1(log):
    result = tundish.mine(log, label="result", test=log[log.result != "fail"])
    assert "none of them is a failure" in str(result) and "nan" not in str(result)


def test_text_among_numbers_is_reported(log):
    table = log.astype({"x0": object})
    table.loc[4, "x0"] = "broken"
    assert '"broken" in row 5' in str(tundish.mine(table, label="result"))


def test_no_rule_is_counted_on_a_filled_cell():
    x = np.arange(400.0) + 0.5
    table = pd.DataFrame({"x": x, "x_low": x, "x_high": x, "x_filled": np.arange(400) % 2})
    result = tundish.mine(table.assign(y=np.where(x > 340, "bad", "ok")), label="y")
    assert [(rule.hits, rule.matches) for rule in result.failure_rules] == [(30, 30)]
