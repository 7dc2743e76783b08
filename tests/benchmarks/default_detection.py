"""How well and how fast the default detection finds errors, beside pyod."""

import numpy as np
import pandas as pd

import tundish
from tests.benchmarks.detectors import correlated
from tests.benchmarks.harness import SHARED, TUNDISH, Figure, process, race, seconds, shared_tool

_PYOD_SCRIPT = """
import sys, pandas
from pyod.models.iforest import IForest
from pyod.models.lof import LOF
rows = pandas.read_csv(sys.argv[1]).to_numpy()
LOF().fit(rows), IForest().fit(rows)
"""


def blamed(table):
    findings = tundish.check(table).findings
    found = findings[findings["stage"] == "detect"]
    return {row - 1: set(columns) for row, columns in found.groupby("row")["column"]}


def mean_scores(method, tables, seeds, **options):
    score = shared_tool("planted_errors").score
    return pd.DataFrame([score(method, table, seeds, **options) for table in tables]).mean()


def f1_beside_pyod(what, tables, seeds, **options):
    ours, peer = (
        mean_scores(method, tables, seeds, **options)
        for method in (blamed, shared_tool("planted_errors").pyod_knn)
    )
    found = f"F1 {ours['F1']:.2f}, {ours['clean']:.1%} of clean rows, blame {ours['blamed']:.0%}"
    return Figure(what, found, f"pyod KNN, told the share: F1 {peer['F1']:.2f}")


def adbench():
    paths = sorted((SHARED / "data/adbench").glob("*.npz"))
    loaded = {path.stem: np.load(path) for path in paths}
    return {name: (pd.DataFrame(t["X"]).add_prefix("x"), t["y"]) for name, t in loaded.items()}


def simulated(rows):
    return pd.DataFrame(50 + 5 * correlated(rows)).round(3).add_prefix("x")


def swap_digits(value, column, rng):
    digits = list(f"{value:.4f}")
    places = [at for at, digit in enumerate(digits) if digit.isdigit()]
    first = next((n for n, at in enumerate(places[:-1]) if digits[at] != "0"), None)
    if first is None:
        return value
    one, other = places[first : first + 2]
    digits[one], digits[other] = digits[other], digits[one]
    return float("".join(digits))


def measure_planted_errors(scratch):
    tool = shared_tool("planted_errors")
    tables = list(tool.tables().values())
    ours, vote, knn = (
        mean_scores(method, tables, [1, 2, 3]) for method in (blamed, tool.pyod_vote, tool.pyod_knn)
    )
    for what, key, form, target in [
        ("Planted errors in four public tables: F1", "F1", ".3f", "0.82"),
        ("The same: untouched rows flagged", "clean", ".1%", "at most 1.5%"),
        ("The same: right cell blamed", "blamed", ".1%", "95%"),
    ]:
        peers = f"pyod 2-of-3 vote {vote[key]:{form}}; KNN, told the share, {knn[key]:{form}}"
        yield Figure(what, f"{ours[key]:{form}}", peers * (key != "blamed"), target)

    slips = {
        "swapped digits": swap_digits,
        "°F": lambda value, column, rng: value * 1.8 + 32,
        "ksi": lambda value, column, rng: value / 6.895,
        "zero": lambda value, column, rng: 0,
        "code": lambda value, column, rng: -999,
    }
    what = "Swapped digits, unit mix-ups and sensor codes in the same tables"
    yield f1_beside_pyod(what, tables, [4], slips=slips)
    plant = pd.DataFrame(np.loadtxt(SHARED / "data/tennessee_eastman/d00_te.dat")).add_prefix("x")
    others = [plant, *(adbench()[name][0] for name in ("38_thyroid", "40_vowels", "12_fault"))]
    yield f1_beside_pyod("Planted errors in four tables that no limit was tuned on", others, [1])


def measure_large_tables(scratch):
    for rows in 2000, 20_000, 200_000:
        ours = mean_scores(blamed, [simulated(rows)], [1])
        found = f"F1 {ours['F1']:.3f}, {ours['clean']:.2%} of clean rows"
        yield Figure(f"Planted errors in {rows:,} × 12 simulated rows", found, target="holds up")
    shots = pd.read_csv(SHARED / "data/ai4i/ai4i2020.csv").iloc[:, 2:8]
    for rows in 1000, 10_000:
        ours = mean_scores(blamed, [shots.head(rows)], [1])
        yield Figure(f"Planted errors in {rows:,} rows of AI4I", f"F1 {ours['F1']:.3f}")


def measure_adbench(scratch):
    from pyod.models.iforest import IForest
    from pyod.models.knn import KNN
    from pyod.models.lof import LOF
    from sklearn.metrics import roc_auc_score

    def mean_auc(scorer):
        return np.mean([roc_auc_score(truth, scorer(table)) for table, truth in adbench().values()])

    def of_pyod(model):
        return mean_auc(lambda t: model.fit(((t - t.mean()) / t.std()).to_numpy()).decision_scores_)

    ours = mean_auc(lambda table: tundish.check(table).scores["score"])
    peers = [
        f"{type(m).__name__} {of_pyod(m):.3f}" for m in (KNN(), IForest(random_state=0), LOF())
    ]
    yield Figure(
        "ADBench, eight tables: mean AUC", f"{ours:.3f}", f"pyod {', '.join(peers)}", "0.85"
    )


def measure_die_casting(scratch):
    path = SHARED / "data/die_casting/test_v0.csv"
    faults = pd.read_csv(SHARED / "data/known_faults.csv").query("dataset == 'die_casting'")
    flags = blamed(path)
    named = np.mean([fault.column in flags.get(fault.row - 1, ()) for fault in faults.itertuples()])
    yield Figure("Die casting: known faults flagged, column named", f"{named:.1%}", target="95%")
    share = len(flags) / len(pd.read_csv(path))
    yield Figure("The same: rows flagged", f"{share:.1%}", target="at most 4%")


def measure_speed(scratch):
    from pyod.models.iforest import IForest
    from pyod.models.lof import LOF

    def against_pyod(what, table, target=""):
        ours, rows = seconds(lambda: tundish.check(table), repeats=2), table.to_numpy()
        peer = seconds(lambda: (LOF(n_jobs=-1).fit(rows), IForest(n_jobs=-1).fit(rows)), repeats=1)
        return race(what, ours, "pyod LOF + IForest", peer, target)

    yield against_pyod("The default detection, 100,000 × 12", simulated(100_000), "2×")
    yield against_pyod("The same, 1,000 × 12", simulated(1000))
    wide = np.random.default_rng(0).normal(size=(20_000, 200)).cumsum(axis=1)
    yield against_pyod("The same, 20,000 × 200", pd.DataFrame(wide).add_prefix("x"))


def measure_command_line(scratch):
    def run(rows, repeats):
        simulated(rows).to_csv(path := scratch / f"{rows}.csv", index=False)
        return process(*TUNDISH, "check", path, "--out", scratch / "out", repeats=repeats)

    small, _ = run(1000, 3)
    peer, _ = process(TUNDISH[0], "-c", _PYOD_SCRIPT, scratch / "1000.csv")
    yield race("`tundish check`, 1,000 × 12", small, "a pyod script", peer, "under 2.5 s")
    (medium, _), (large, peak) = run(100_000, 2), run(1_000_000, 1)
    found = f"{large:.3g} s ({large / medium:.1f} times 100,000 rows), {peak / 1024:.2f} GB"
    yield Figure("`tundish check`, 1,000,000 × 12", found, target="12 times, 1.5 GB")
