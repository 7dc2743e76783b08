"""Rule mining and balancing, beside a decision tree, pyfim, mlxtend and imbalanced-learn."""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

import tundish
from tests.benchmarks.harness import SHARED, TUNDISH, Figure, process, race, seconds
from tests.simulated_parts import parts
from tundish.wording import count

ROWS = 200_000
CONFIDENCE, LONGEST = 0.5, 4


def ai4i():
    table = pd.read_csv(SHARED / "data/ai4i/ai4i2020.csv")
    return table.drop(columns=["TWF", "HDF", "PWF", "OSF", "RNF"]), "Machine_failure"


def die_casting():
    table = pd.read_csv(SHARED / "data/die_casting/test_v0.csv")
    return table.drop(columns="tryshot_signal"), "passorfail"


def lenses():
    return pd.read_csv(SHARED / "data/lenses/data.csv", sep=";"), "quality"


def adbench(name):
    arrays = np.load(SHARED / f"data/adbench/{name}.npz")
    return pd.DataFrame(arrays["X"]).add_prefix("x").assign(outlier=arrays["y"]), "outlier"


def quarters(table):
    """Every fourth row held out, at each of the four offsets."""
    for offset in range(4):
        held = np.arange(len(table)) % 4 == offset
        yield table[~held], table[held]


def mined(table, label, **options):
    return [tundish.mine(a, label=label, test=b, **options) for a, b in quarters(table)]


def tree_f1(table, label, failures):
    inputs = table.drop(
        columns=["UDI", "Product ID", "Unnamed: 0", "date", "time"], errors="ignore"
    )
    scores = []
    for train, test in quarters(pd.get_dummies(inputs)):
        tree = DecisionTreeClassifier(max_leaf_nodes=30, random_state=0)
        said = tree.fit(train.drop(columns=label), train[label]).predict(test.drop(columns=label))
        scores.append(f1_score(test[label], said, labels=failures, average="macro"))
    return np.mean(scores)


def summary(results):
    rules = np.mean([len(result.failure_rules) for result in results])
    return (
        f"{np.mean([result.test.f1 for result in results]):.3f} with {count(round(rules), 'rule')}"
    )


def measure_quality(scratch):
    for name, (table, label), target in [
        ("ai4i", ai4i(), "0.88"),
        ("die casting", die_casting(), "the tree's"),
        ("lenses", lenses(), ""),
        ("steel plate faults", adbench("12_fault"), ""),
        ("cardio", adbench("6_cardio"), ""),
        ("thyroid", adbench("38_thyroid"), ""),
    ]:
        results = mined(table, label)
        tree = tree_f1(table, label, [float(failure) for failure in results[0].failures])
        yield Figure(f"Held-out F1, {name}", summary(results), f"30-leaf tree {tree:.3f}", target)


def measure_settings(scratch):
    """The alternatives to the defaults."""
    paper = {"r1": 10, "r2": 3, "min_support": 0.1, "min_confidence": 0.85}
    for name, options in {
        "--balancer random": {"balancer": "random"},
        "--balancer hybrid": {"balancer": "hybrid"},
        "--balancer hybrid --r1 10 --r2 3": {"balancer": "hybrid", "r1": 10, "r2": 3},
        "the paper's settings": {"balancer": "hybrid", **paper},
        "--bins quantile": {"bins": "quantile", "max_conditions": 3},
    }.items():
        scores = [summary(mined(*table(), **options)) for table in (ai4i, die_casting)]
        yield Figure(f"Held-out F1 with {name}, ai4i; die casting", "; ".join(scores))


def measure_chance(scratch):
    found = []
    for table, label in (ai4i(), die_casting(), lenses()):
        for seed in range(10):
            labels = np.random.default_rng(seed).permutation(table[label])
            found.append(len(tundish.mine(table.assign(**{label: labels}), label=label).rules))
    yield Figure(f"Rules from {len(found)} tables with shuffled labels", str(sum(found)), "", "0")


def measure_miners(scratch):
    import fim

    table = parts(ROWS)
    in_class = (table.pop("result") == "fail").to_numpy()
    binned = table.apply(lambda c: pd.qcut(c, 5) if c.dtype == float else c)
    items = np.asfortranarray(pd.get_dummies(binned).to_numpy())

    def ours(name, support):
        miner = tundish.installed().create("miner", name)
        limits = {"min_support": support, "min_confidence": CONFIDENCE, "longest": LONGEST}
        return len(miner.rules(items, in_class, **limits))

    def pyfim(support):
        baskets = np.nonzero(items[in_class])[1].reshape(-1, table.shape[1]).tolist()
        least = int(np.ceil(support * len(baskets)))
        bits = np.packbits(items.T, axis=1).view(np.uint64)
        rules = 0
        for chosen, hits in fim.eclat(baskets, supp=-least, zmax=LONGEST):
            shared = bits[chosen[0]]
            for item in chosen[1:]:
                shared = shared & bits[item]
            rules += hits / np.bitwise_count(shared).sum() >= CONFIDENCE
        return rules

    for support in (0.1, 0.03, 0.01):
        assert ours("eclat", support) == pyfim(support)
        what = f"eclat, {ROWS:,} rows of 20 columns, support {support}"
        own = seconds(lambda s=support: ours("eclat", s))
        yield race(what, own, "pyfim and bitsets", seconds(lambda s=support: pyfim(s)), "2×")
        yield race(
            what, own, "mlxtend", seconds(lambda s=support: mlxtend(items[in_class], s), 1), "20×"
        )


def mlxtend(rows, support):
    from mlxtend.frequent_patterns import fpgrowth

    return fpgrowth(pd.DataFrame(rows), min_support=support, max_len=LONGEST)


def measure_smote(scratch):
    from imblearn.over_sampling import SMOTENC

    table = parts(ROWS)
    labels = table.pop("result")
    categories = [f"c{i}" for i in range(4)]
    rows = table.astype(dict.fromkeys(categories, "category"))
    balancer = tundish.installed().create("balancer", "cluster_smote")
    ours = seconds(lambda: balancer.balance(rows, labels, 0))
    # SMOTENC is at its fastest on a plain array.
    coded = rows.assign(**{name: rows[name].cat.codes for name in categories}).to_numpy()
    smote = SMOTENC([16, 17, 18, 19], random_state=0)
    peer = seconds(lambda: smote.fit_resample(coded, (labels == "fail").to_numpy()), 1)
    yield race(f"Cluster SMOTE to equal classes, {ROWS:,} rows", ours, "SMOTENC", peer, "2×")
    whole = table.assign(result=labels)
    ours = seconds(lambda: tundish.balance(whole, label="result", balancer="cluster_smote"), 2)
    yield race("The same through `tundish.balance`", ours, "SMOTENC", peer, "2×")


def measure_commands(scratch):
    blank = parts(ROWS // 10)
    blank = blank.mask(
        (np.random.default_rng(0).random(blank.shape) < 0.5) & (blank.columns != "result")
    )
    for command, name, table, target in [
        ("mine", f"{ROWS // 10:,} rows of 20 columns", parts(ROWS // 10), ""),
        ("mine", f"{ROWS:,} rows of 20 columns", parts(ROWS), "10 s"),
        ("mine", "20,000 rows of 200 columns", parts(ROWS // 10, numbers=196), ""),
        ("mine", "20,000 rows, 100 columns of text", parts(ROWS // 10, 0, 4, 100), ""),
        ("mine", "20,000 rows, half blank", blank, ""),
        ("balance", f"{ROWS:,} rows of 20 columns", parts(ROWS), ""),
    ]:
        table.to_csv(scratch / "parts.csv", index=False)
        out = scratch / ("mined" if command == "mine" else "balanced.csv")
        line = [command, scratch / "parts.csv", "--label", "result", "--out", out]
        wall, peak = process(*TUNDISH, *line, repeats=2)
        yield Figure(f"`tundish {command}`, {name}", f"{wall:.2g} s, {peak:.0f} MB", "", target)
