"""The classic detectors beside their peers, and how a fitted model bears drift."""

import numpy as np
import pandas as pd

import tundish
from tests.benchmarks.harness import SHARED, Figure, race, seconds, shared_tool
from tundish.plugins.detectors import IsolationForest, Lof


def correlated(rows):
    """Twelve simulated columns that follow four hidden ones."""
    luck = np.random.default_rng(0)
    hidden = luck.normal(size=(rows, 4)) @ luck.normal(size=(4, 12))
    return hidden + 0.3 * luck.normal(size=(rows, 12))


def ruleset(scratch, detect):
    path = scratch / "detect.yaml"
    path.write_text(f"tundish: 1\nname: timing\ndetect: {detect}\n", encoding="utf-8")
    return path


def checking(rows, rules):
    table = pd.DataFrame(rows).add_prefix("x")
    return seconds(lambda: tundish.check(table, rules=rules))


def measure_iforest(scratch):
    from coniferest.isoforest import IsolationForest as Coniferest
    from pyod.models.iforest import IForest

    rows, forest = correlated(1_000_000), IsolationForest()
    ours = seconds(lambda: forest.score(forest.fit(rows, 0), rows))
    peer = seconds(lambda: Coniferest(n_jobs=-1, random_seed=0).fit(rows).score_samples(rows))
    pyod = seconds(lambda: IForest(n_jobs=-1, random_state=0).fit(rows), repeats=1)
    yield race("`iforest`, fit and score, 1,000,000 × 12", ours, "coniferest", peer, "2×")
    yield race("The same", ours, "pyod", pyod, "5×")
    whole = checking(rows, ruleset(scratch, "{detectors: [iforest]}"))
    yield race("The same, as a whole `tundish.check`", whole, "coniferest", peer)


def measure_lof(scratch):
    from sklearn.neighbors import LocalOutlierFactor

    rows = correlated(100_000)
    ours = seconds(lambda: Lof().score_held_out(Lof().fit(rows, 0), rows, 0))
    peer = seconds(lambda: LocalOutlierFactor(n_jobs=-1).fit(rows), repeats=1)
    yield race("Exact `lof`, fit and score, 100,000 × 12", ours, "scikit-learn", peer, "5×")
    whole = checking(rows, ruleset(scratch, "{detectors: [lof]}"))
    yield race("The same, as a whole `tundish.check`", whole, "scikit-learn", peer)


def measure_groups(scratch):
    from pyod.models.iforest import IForest
    from pyod.models.lof import LOF

    table = pd.DataFrame(correlated(100_000)).add_prefix("x").assign(line=np.arange(100_000) % 1000)
    rules = ruleset(scratch, "{by: line, detectors: [lof, iforest, boxplot]}")
    ours = seconds(lambda: tundish.check(table, rules=rules))
    some = [rows.to_numpy()[:, :-1] for _, rows in table[table["line"] < 50].groupby("line")]
    peer = 20 * seconds(lambda: [(LOF().fit(rows), IForest().fit(rows)) for rows in some], 1)
    what = "The 2-of-3 vote in each of 1,000 groups of 100 rows"
    yield race(what, ours, "pyod LOF + IForest (50 groups × 20)", peer)


def measure_drift(scratch):
    table = pd.read_csv(SHARED / "data/die_casting/test_v0.csv").drop(columns="passorfail")
    january = table["date"] < "2019-02"
    history, later = table[january], table[~january]
    faults = pd.read_csv(SHARED / "data/known_faults.csv").query("dataset == 'die_casting'")
    faulty = later.index.intersection(faults["row"] - 1)
    tool = shared_tool("planted_errors")
    readings = later.loc[:, "molten_temp":"EMS_operation_time"].reset_index(drop=True)
    damaged, planted = tool.plant(readings, seed=1)
    damaged = later.assign(**damaged.set_axis(later.index))
    planted = later.index[list(planted)]

    def flags(rules):
        tundish.fit(history, rules=rules, out=scratch / "model")

        def check(rows):
            scores = tundish.check(rows, model=scratch / "model").scores
            return pd.Series(scores["flagged"].eq(1).to_numpy(bool, na_value=False), rows.index)

        return pd.concat(check(day) for _, day in later.groupby("date")), check(damaged)

    runs = {
        "ours": flags(None),
        "without the allowance": flags(ruleset(scratch, "{allow_drift: false}")),
        "nearest neighbour": [
            far_from(history[list(readings)], rows[list(readings)]) for rows in (later, damaged)
        ],
    }
    for what, target, share in [
        ("Die casting fitted on January: later rows flagged", "under 13%", lambda a, _: a.mean()),
        ("The same: known faults flagged", "100%", lambda a, _: a[faulty].mean()),
        ("The same: planted errors flagged", "", lambda _, b: b[planted].mean()),
    ]:
        ours, *peers = (f"{name} {share(*run):.1%}" for name, run in runs.items())
        yield Figure(what, ours.removeprefix("ours "), "; ".join(peers), target)


def far_from(history, rows):
    """The plain model: standardise, and flag what is farther from the history than 99% of it."""
    from sklearn.neighbors import NearestNeighbors

    centre, spread = history.mean(), history.std()
    search = NearestNeighbors().fit((history - centre) / spread)
    limit = np.quantile(search.kneighbors()[0][:, -1], 0.99)
    return pd.Series(search.kneighbors((rows - centre) / spread)[0][:, -1] > limit, rows.index)
