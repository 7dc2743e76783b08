"""Accuracy, calibration and speed of complete, predict and design."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestClassifier

import tundish
from tests.benchmarks.direct_coreg import direct_coreg
from tests.benchmarks.harness import SHARED, TUNDISH, Figure, process, race, seconds
from tests.simulated_alloys import PARTS, simulate
from tundish.contracts.completer import Examples
from tundish.plugins.completers import Cotrain

AL_YIELD = SHARED / "data/al_yield/al_data.csv"
AL_WROUGHT = SHARED / "data/al_wrought/dataset.xlsx"
LENSES = SHARED / "data/lenses/data.csv"
YIELD = "Yield Strength (MPa)"
WANTS = [
    "YTS >= 450 and EL >= 10",
    "YTS >= 500",
    "YTS >= 400 and EL >= 8",
    "YTS >= 350 and EL >= 10",
    "YTS >= 300 and EL >= 12",
    "YTS >= 250 and EL >= 15",
    "YTS >= 120 and EL >= 20",
    "200 <= YTS <= 300",
    "YTS <= 100 and EL >= 25",
    "UTS >= 500 and EL >= 8",
]


def al_yield():
    """The table, its composition columns and its process columns."""
    table = pd.read_csv(AL_YIELD, index_col=0).drop_duplicates()
    return table, list(table.loc[:, "Ag":"Zr"]), ["Processing"]


def al_wrought():
    table = pd.read_excel(AL_WROUGHT, engine="openpyxl")
    return table, list(table.loc[:, "Si":"Al (min.)"]), list(table.loc[:, "S/A Temp":"Designation"])


def folds(groups, seed):
    dealt = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % 5
    return [dealt == fold for fold in range(5)]


def measure_prediction(scratch):
    for name, (table, parts, settings), target, seeds, goal in [
        ("al_yield", al_yield(), YIELD, 3, "at most 35 MPa"),
        ("al_wrought", al_wrought(), "YTS", 3, ""),
    ]:
        table = table[[*parts, *settings, target]].dropna(subset=target)
        groups, plain = table.groupby(parts).ngroup().to_numpy(), pd.get_dummies(table.iloc[:, :-1])
        ours, theirs, covered = [], [], []
        for held in (held for seed in range(seeds) for held in folds(groups, seed)):
            truth = table[target][held].to_numpy()
            new = table[held].drop(columns=target)
            answers = tundish.predict(new, train=table[~held], target=target).table
            ours.extend(np.abs(answers[target] - truth))
            covered.extend(
                (answers[f"{target}_low"] <= truth) & (truth <= answers[f"{target}_high"])
            )
            peer = ExtraTreesRegressor(random_state=0).fit(plain[~held], table[target][~held])
            theirs.extend(np.abs(peer.predict(plain[held]) - truth))
        yield Figure(
            f"`predict`, {name}: mean error in yield strength, 5 folds by composition, 3 seeds",
            f"{np.mean(ours):.1f} MPa",
            f"scikit-learn extra trees {np.mean(theirs):.1f} MPa",
            goal,
        )
        yield Figure(f"Its 90% intervals, {name}", f"cover {np.mean(covered):.1%}", "", "85 to 95%")


def measure_classes(scratch):
    table = pd.read_csv(LENSES, sep=";")
    inputs, truth = table.drop(columns="quality"), table["quality"]
    held = folds(np.arange(len(table)), 0)[0]
    done = tundish.complete(inputs.assign(quality=truth.mask(held)), target="quality", repeats=0)
    filled = done.table[done.table["quality_filled"] == 1]
    right = np.mean(filled["quality"] == truth[filled.index])
    peer = RandomForestClassifier(random_state=0).fit(inputs[~held], truth[~held])
    yield Figure(
        "`complete`, lenses with a fifth of `quality` hidden",
        f"fills {len(filled) / held.sum():.0%}, {right:.1%} of them right"
        f" (it expects {filled['quality_probability'].mean():.1%})",
        f"scikit-learn forest fills all, {peer.score(inputs[held], truth[held]):.1%} right",
    )


def judged_designs(seed, method):
    """Design from one half of al_wrought, and let gradient boosting on the other half judge."""
    table, parts, settings = al_wrought()
    ours = np.random.default_rng(seed).random(len(table)) < 0.5
    plain, judges = pd.get_dummies(table[[*parts, *settings]]), {}
    for name in ("YTS", "UTS", "EL"):
        rows = ~ours & table[name].notna()
        judges[name] = GradientBoostingRegressor(
            n_estimators=300, max_depth=4, subsample=0.7, random_state=0
        ).fit(plain[rows], table[name][rows])
    for want in WANTS:
        found = tundish.design(table[ours], want=want, method=method).table
        rows = pd.get_dummies(found[[*parts, *settings]])
        rows = rows.reindex(columns=plain.columns, fill_value=0)
        judged = pd.DataFrame({name: judge.predict(rows) for name, judge in judges.items()})
        gaps = cdist(found[parts], table[parts], "cityblock").min(axis=1)
        yield pd.DataFrame({"seed": seed, "met": judged.eval(want), "new": gaps >= 0.2})


def measure_design(scratch):
    def outcome(method):
        lines = pd.concat(one for seed in range(3) for one in judged_designs(seed, method))
        each = ", ".join(f"{share:.0%}" for share in lines.groupby("seed")["met"].mean())
        return (
            f"{lines['met'].mean():.0%} of {len(lines)} meet it ({each} by split),"
            f" {lines['new'].mean():.0%} are new"
        )

    yield Figure(
        "`design` from half of al_wrought, ten targets, three splits, judged by gradient boosting"
        " on the other half (new: at least 0.2 wt% in all from every known row)",
        outcome("search"),
        f"inverse network: {outcome('inverse')}",
        "80% meet it, most are new",
    )


def measure_cotraining(scratch):
    table = simulate(600)
    rows, values = table[PARTS].to_numpy(), table["YTS"].to_numpy()
    rows = rows + np.random.default_rng(0).normal(
        0, 1e-3, rows.shape
    )  # No ties between neighbours.
    examples, picks = Examples(rows[:300], values[:300, None], rows[300:]), {}
    ours = seconds(lambda: picks.update(ours=Cotrain(rounds=15).fit(examples, 0)["picks"]))

    def direct():
        picks["peer"] = direct_coreg(
            rows[:300], values[:300], rows[300:], rounds=15, pool=100, seed=0
        )[0]

    peer = seconds(direct, repeats=1)
    same = "the same picks" if picks["ours"] == picks["peer"] else "OTHER PICKS"
    yield race(f"`cotrain`, 600 rows, 15 rounds, {same}", ours, "direct COREG", peer, "10×")

    for size, goal in ((2_000, ""), (20_000, "60 s")):
        table = simulate(size)
        table.assign(YTS=table["YTS"].mask(table.index % 2 == 0)).to_csv(
            scratch / "in.csv", index=False
        )
        line = "complete", scratch / "in.csv", "--target", "YTS", "--completer", "cotrain"
        wall, _ = process(*TUNDISH, *line, "--out", scratch / "out.csv", repeats=1)
        yield Figure(
            f"`complete --completer cotrain`, {size:,} rows, half blank", f"{wall:.1f} s", "", goal
        )


def measure_commands(scratch):
    al_yield()[0].drop(columns=YIELD).head(200).to_csv(scratch / "new.csv", index=False)
    three = ["--target", "YTS", "--target", "UTS", "--target", "EL"]
    for what, line in {
        "`complete`, al_wrought": ["complete", AL_WROUGHT, "--target", "YTS"],
        "`complete`, both alloy tables, three targets": [
            "complete",
            AL_WROUGHT,
            AL_YIELD,
            "--rules",
            "alloys",
            *three,
        ],
        "`predict`, al_yield": [
            "predict",
            scratch / "new.csv",
            "--train",
            AL_YIELD,
            "--target",
            YIELD,
        ],
        "`design`, al_wrought": ["design", AL_WROUGHT, "--rules", "alloys", "--want", WANTS[0]],
    }.items():
        wall, _ = process(*TUNDISH, *line, "--out", scratch / "out.csv", repeats=1)
        yield Figure(what, f"{wall:.1f} s", "", "15 s")
