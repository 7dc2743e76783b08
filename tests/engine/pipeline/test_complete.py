import numpy as np
import pandas as pd
import pytest

import tundish
from tests.simulated_alloys import PARTS, simulate, true_corrosion
from tundish.contracts.completer import Estimate
from tundish.results.complete import Comparison, Transfer

TRUTH = simulate(160)


@pytest.fixture
def gappy():
    return TRUTH.assign(YTS=TRUTH["YTS"].mask(TRUTH.index >= 120))


def complete(data, target="YTS", **options):
    return tundish.complete(data, target=target, **{"repeats": 0, **options})


def test_blanks_are_filled_and_marked_and_nothing_else_changes(gappy):
    result = complete(gappy)
    table, filled = result.table, result.table["YTS_filled"] == 1

    assert list(table) == [*gappy, "YTS_low", "YTS_high", "YTS_filled"]
    pd.testing.assert_frame_equal(table[list(gappy)][~filled], gappy[~filled])
    assert 30 <= filled.sum() == filled[120:].sum() == result.targets["YTS"].filled
    assert (table["YTS_low"].notna() == filled).all()
    assert TRUTH["YTS"].between(table["YTS_low"], table["YTS_high"])[filled].mean() > 0.8
    assert set(result.targets["YTS"].validation.errors) == {"cotrain", "extra_trees"}


def test_cells_stay_as_written_and_a_report_goes_beside_them(gappy, cli, tmp_path):
    gappy.assign(lot="007").to_csv(tmp_path / "in.csv", index=False, float_format="%.2f")
    ran = cli(
        "complete",
        tmp_path / "in.csv",
        "--target",
        "YTS",
        "--repeats",
        1,
        "--out",
        tmp_path / "out.csv",
    )

    assert ran.code == 0
    assert "won cross-validation" in ran.out and "Filling" in ran.out
    before, after = ((tmp_path / name).read_text().splitlines() for name in ("in.csv", "out.csv"))
    assert after[1:121] == [f"{line},,,0" for line in before[1:121]]
    assert "Did filling help?" in (tmp_path / "out.html").read_text()


def test_two_tables_fill_each_others_gaps():
    strengths, corrosion = (
        TRUTH.drop(columns="corrosion"),
        simulate(100, 1).drop(columns=["YTS", "EL"]),
    )
    table = complete([strengths, corrosion], ["YTS", "corrosion"]).table
    classed = table[table["corrosion_filled"] == 1]

    assert table["source"].value_counts().tolist() == [160, 100]
    assert table["YTS_filled"].sum() > 70 and len(classed) > 120
    assert np.mean(classed["corrosion"] == true_corrosion(classed)) > 0.93
    assert classed["corrosion_probability"].min() >= 0.8


def test_a_ruleset_makes_names_and_units_agree():
    other = simulate(60, 1)[[*PARTS, "temper", "ageing_temp", "YTS"]]
    foreign = other.assign(
        **(other[PARTS] / 100), YTS=other["YTS"].mask(other.index < 30) / 6.894757
    )
    foreign = foreign.rename(columns={"YTS": "Yield Strength (ksi)"})
    stacked = complete([TRUTH, foreign], rules="alloys").table[160:].reset_index()
    assert stacked["Cu"].tolist() == pytest.approx(other["Cu"].tolist())
    assert stacked["YTS"][30:].tolist() == pytest.approx(other["YTS"][30:].tolist(), rel=1e-5)
    assert (stacked["YTS"] - other["YTS"])[:30].abs().mean() < 30

    alone = complete(foreign, rules="alloys", max_width=5).table
    assert (alone["Yield Strength (ksi)"] * 6.894757 - other["YTS"]).abs().mean() < 40


def test_doubtful_and_strange_rows_stay_blank(gappy):
    gappy.loc[159, PARTS] = [70, 0, 0, 0, 30]
    strict = complete(gappy, max_width=0.01).targets["YTS"]
    assert (strict.filled, strict.left["too uncertain"] > 30) == (0, True)
    assert np.isnan(complete(gappy, max_width=100).table["YTS"][159])


def test_rejected_rows_are_not_learned_from(gappy):
    gappy.loc[:9, ["Al", "YTS"]] = [50, 5]
    assert complete(gappy, rules="alloys").targets["YTS"].validation.rows == 110


def test_a_row_is_filled_if_the_blank_is_its_only_fault(gappy):
    columns = {"YTS": {"type": "number", "required": True}, "ageing_temp": {"max": 190}}
    table = complete(gappy, rules={"tundish": 1, "columns": columns}, max_width=9).table
    assert (table["YTS_filled"] == (gappy["ageing_temp"] < 190))[120:].all()


def test_filled_cells_never_pass_for_measured_ones(gappy):
    first = complete(gappy)
    again = complete(first.table)
    assert again.targets["YTS"].validation.inputs == first.targets["YTS"].validation.inputs
    pd.testing.assert_frame_equal(again.table, first.table)
    assert complete([first.table, gappy[120:]]).targets["YTS"].validation.rows == 120


def test_folds_never_show_a_completer_the_composition_it_is_tested_on(install):
    seen = []

    class Spy(tundish.Completer):
        name = "spy"

        def fit(self, examples, seed):
            return {"known": examples.rows, "waiting": examples.unlabelled}

        def predict(self, state, rows):
            seen.append((state["known"], state["waiting"], rows))
            return Estimate(np.zeros((len(rows), 1)))

    install(Spy)
    twice = pd.concat([TRUTH[:40].assign(ageing_temp=temp) for temp in (120, 180)])
    table = pd.concat([twice, TRUTH[:40].assign(YTS=np.nan)])
    complete(table, completer="spy", ignore="EL", max_width=100, repeats=1)

    def compositions(rows):
        return set(map(tuple, rows[:, : len(PARTS)]))

    choosing, transferring = seen[:5], seen[6:]
    assert not any(compositions(known) & compositions(asked) for known, _, asked in choosing)
    assert sorted(len(compositions(known)) for known, *_ in transferring) == [32] * 5 + [36] * 10
    assert all(compositions(waiting) == compositions(known) for known, waiting, _ in transferring)


def test_bad_fills_are_said_to_hurt(install, gappy):
    class Absurd(tundish.Completer):
        name = "absurd"

        def fit(self, examples, seed):
            return {}

        def predict(self, state, rows):
            return Estimate(np.full((len(rows), 1), 3000.0))

    install(Absurd)
    filling = complete(gappy, completer="absurd", max_width=1000, repeats=1).targets["YTS"]
    assert [(one.model, one.folds) for one in filling.transfer.comparisons] == [
        (model, folds) for folds in (5, 10) for model in ("network", "forest", "knn")
    ]
    assert filling.verdict == "Filling hurt network, forest and knn."


@pytest.mark.parametrize(
    ("error", "said"), [(8, "helped knn"), (9.5, "did not help"), (12, "hurt knn")]
)
def test_only_a_change_beyond_the_noise_counts(error, said):
    assert said in Transfer([Comparison("knn", 5, 10, error, noise=1)], 100, 1).verdict


def test_a_word_among_codes_is_no_fault(gappy):
    assert (
        complete(with_text(gappy.assign(furnace=gappy.index % 3), "furnace")).targets["YTS"].filled
    )


def with_text(table, column):
    return table.assign(**{column: table[column].astype(object).mask(table.index == 4, "broke")})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t[115:], '"YTS" is measured in 5 usable rows, which is too few'),
        (lambda t: t.rename(columns={"YTS": "YS"}), 'no column "YTS"'),
        (lambda t: t[:120], "nothing to fill"),
        (lambda t: t[["YTS", "EL"]].assign(EL=1), "nothing to learn"),
        (lambda t: t.assign(YTS=t["YTS"] * 0), "teaches nothing"),
        (lambda t: with_text(t, "YTS"), 'row 5 has the text "broke" in "YTS"'),
        (lambda t: with_text(t, "Cu"), 'row 5 has the text "broke" in "Cu"'),
        (lambda t: [t, t.assign(**(t[PARTS] / 100))], "adds up to 100 in .* but to 1 in"),
        (lambda t: [t.rename(columns={"EL": f"load ({u})"}) for u in ("MPa", "ksi")], "units of"),
    ],
)
def test_bad_input_is_explained(gappy, spoil, message):
    with pytest.raises(tundish.TundishError, match=message):
        complete(spoil(gappy))


def test_a_completer_that_breaks_its_contract_is_named(install, gappy):
    class Flat(tundish.Completer):
        name = "flat"

        def fit(self, examples, seed):
            return {}

        def predict(self, state, rows):
            return Estimate(np.zeros(len(rows)))

    install(Flat)
    with pytest.raises(tundish.TundishError, match=r'"flat" could not predict.*shape'):
        complete(gappy, completer="flat")


def test_without_rules_a_target_keeps_its_header(gappy):
    table = complete(gappy.rename(columns={"YTS": "YTS (MPa)"}), "yts").table
    assert {"YTS (MPa)", "YTS (MPa)_filled"} <= set(table)


def test_spellings_of_a_class_are_one_class_and_stay_as_written():
    spelt = TRUTH["corrosion"].mask(TRUTH.index % 3 == 0, TRUTH["corrosion"].str.title())
    result = complete(TRUTH.assign(corrosion=spelt[:120]), "corrosion")
    assert result.targets["corrosion"].validation.classes == ["fair", "good", "poor"]
    assert result.table["corrosion"][:120].equals(spelt[:120])


def test_a_total_below_the_rows_is_not_learned_from(gappy):
    result = complete(pd.concat([gappy, gappy.sum(numeric_only=True).to_frame().T]))
    assert result.targets["YTS"].validation.error < 25
    assert "1 row where YTS is far beyond" in str(result)


def test_no_cell_is_filled_with_a_value_that_the_rules_reject(gappy, write):
    rules = write("r.yaml", "tundish: 1\nrules:\n  - {name: capped, check: YTS <= cap}\n")
    result = complete(gappy.assign(cap=np.where(gappy.index < 150, 999, 1)), rules=rules)
    assert not result.table["YTS_filled"][150:].any() and result.table["YTS_filled"].any()
    assert tundish.check(result.table, rules=rules).ok


def test_the_users_own_low_and_high_columns_are_never_lost(gappy):
    table = complete([gappy.assign(Cu_low=0, Cu_high=5), TRUTH[:9]]).table
    assert table["Cu_high"].count() == len(gappy)
    with pytest.raises(tundish.TundishError, match='"YTS_low" of its own'):
        complete(gappy.assign(YTS_low=100, YTS_high=400))
