import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import tundish
from tests.simulated_alloys import PARTS, simulate, true_corrosion, true_strength

KNOWN = simulate(200)


def design(want, data=KNOWN, completer="extra_trees", **options):
    return tundish.design(data, want=want, completer=completer, **options)


@pytest.fixture(scope="module")
def strong():
    return design("YTS >= 270", completer="kriging")


def test_candidates_truly_meet_the_target(strong):
    table = strong.table
    assert strong.reachable and len(table) == 5
    assert (true_strength(table) >= 270).all()
    assert ((table["YTS_low"] < table["YTS"]) & (table["YTS"] < table["YTS_high"])).all()


def test_they_are_whole_new_distinct_and_of_several_series(strong):
    amounts = strong.table[PARTS]
    assert amounts.sum(axis=1).tolist() == pytest.approx([100] * 5, abs=1e-9)
    assert 0.1 < cdist(amounts, KNOWN[PARTS], "cityblock").min(axis=1).min() < 2
    assert pdist(amounts, "cityblock").min() > 0.3
    assert strong.table["main_parts"].nunique() > 1


def test_the_nearest_known_row_is_named(strong):
    distances = cdist(strong.table[PARTS], KNOWN[PARTS], "cityblock")
    named = distances[range(5), strong.table["nearest_row"] - 1]
    assert named == pytest.approx(distances.min(axis=1), abs=0.4)


def test_other_results_are_neither_inputs_nor_settings(strong):
    assert "EL" not in strong.table and "corrosion" not in strong.table
    assert strong.targets["YTS"].inputs == [*PARTS, "temper", "ageing_temp"]


def test_candidates_never_pass_for_measurements(strong):
    again = design("YTS >= 270", pd.concat([KNOWN, strong.table]), completer="knn")
    assert again.targets["YTS"].rows == len(KNOWN)


def test_only_named_settings_leave_their_known_values(strong):
    assert strong.table["ageing_temp"].isin(KNOWN["ageing_temp"]).all()
    freed = design("YTS >= 270", process="ageing_temp", limit="143 <= ageing_temp <= 155").table
    assert freed["ageing_temp"].between(143, 155).all()


def test_limits_and_rules_are_respected(write):
    rules = write(
        "lean.yaml",
        "tundish: 1\nextends: alloys\nrules:\n  - {name: lean, check: Zn <= 2 * Mg + 1}\n",
    )
    limits = ["Cu == 0.5", "Si + Mg < 3", 'temper == "T6"']
    table = design("YTS >= 200", limit=limits, rules=rules).table
    assert len(table.query("Cu == 0.5 and Si + Mg < 3 and temper == 'T6'")) == len(table) > 1
    assert tundish.check(table, rules=rules).rejected.empty


def test_a_ruleset_may_require_what_a_candidate_cannot_have_yet():
    rules = {"tundish": 1, "columns": {"heat": {"required": True}, "Zn": {"max": 5}}}
    table = design(
        "YTS >= 200", KNOWN.assign(heat=KNOWN.index.map("H{}".format)), rules=rules
    ).table
    assert len(table) == 5 and table["Zn"].max() <= 5


def test_a_class_can_be_wanted():
    table = design('corrosion == "good" and YTS >= 170').table
    assert set(true_corrosion(table)) == set(table["corrosion"]) == {"good"}
    assert table["corrosion_probability"].min() > 0.8


def test_settings_alone_can_be_designed():
    random = np.random.default_rng(0)
    shots = pd.DataFrame(random.uniform(200, 300, (150, 2)), columns=["melt", "hold"])
    shots["warp"] = np.hypot(shots["melt"] - 240, shots["hold"] - 270)
    table = design("warp <= 25", shots).table
    assert (np.hypot(table["melt"] - 240, table["hold"] - 270) <= 25).all()


def test_the_inverse_network_proposes_whole_compositions():
    table = design("YTS >= 270", method="inverse").table
    assert np.allclose(table[PARTS].sum(axis=1), 100) and true_strength(table).mean() > 250


def test_an_unreachable_target_is_reported_with_the_closest(cli, tmp_path):
    KNOWN.to_csv(tmp_path / "in.csv", index=False)
    ran = cli(
        "design",
        tmp_path / "in.csv",
        "--want",
        "YTS >= 5000",
        "--completer",
        "knn",
        "--out",
        tmp_path / "out.csv",
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert ran.code == 1 and "unreachable" in ran.out.splitlines()[0]
    assert not table["target_met"].any() and table["YTS"].min() > KNOWN["YTS"].quantile(0.9)
    assert "unreachable" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(
    ("want", "limit", "message"),
    [
        ("YST >= 300", (), 'no column "YST"'),
        ("YTS = 300", (), "write =="),
        ("YTS == 300", (), "285 <= YTS <= 315"),
        ("YTS", (), "needs a condition"),
        ("Cu >= 1", (), "no property"),
        ('corrosion == "god"', (), 'Did you mean "good"'),
        ("YTS >= 300", "Cu >= 20", "cannot be met"),
        ("YTS >= 300", "EL >= 10", "Put it in --want"),
        ("YTS >= 300", "Cu + Mg < 0", "satisfies the limits"),
    ],
)
def test_a_bad_request_is_explained(want, limit, message):
    with pytest.raises(tundish.TundishError, match=message):
        design(want, limit=limit, completer="knn")


@pytest.mark.parametrize(
    ("want", "data"),
    [
        ("YTS >= 250", KNOWN.drop(columns="Al")),
        ("EL >= 18", KNOWN.drop(columns="Al")),
        ("YTS >= 200", KNOWN[:20]),
    ],
)
def test_other_results_are_no_settings_without_a_balance_or_with_few_rows(want, data):
    recipe = design(want, data).candidates[0].recipe
    assert list(recipe) == list(data.loc[:, :"ageing_temp"])
