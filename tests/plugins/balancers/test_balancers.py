import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

import tundish
from tundish.plugins.balancers.key_rule import narrow
from tundish.plugins.balancers.sizing import quotas

NAMES = ["hybrid", "key_rule", "cluster_smote", "random"]


def blobs(*parts, seed=0):
    """Each part is a label, a number of rows and a centre."""
    random = np.random.default_rng(seed)
    points = np.vstack([random.normal(centre, 1, (size, 2)) for _, size, centre in parts])
    labels = pd.Series([label for label, size, _ in parts for _ in range(size)])
    return pd.DataFrame(points, columns=["x", "y"]), labels


def run(name, rows, labels, seed=0, **options):
    return tundish.installed().create("balancer", {name: options}).balance(rows, labels, seed)


def sizes(answer, labels):
    return pd.Series([*labels[answer.kept], *answer.made_labels]).value_counts().to_dict()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("hybrid", {}, {"ok": 500, "bad": 500}),
        ("hybrid", {"r1": 5, "r2": 3}, {"ok": 150, "bad": 50}),
        ("random", {"r1": 5, "r2": 3}, {"ok": 150, "bad": 50}),
        ("key_rule", {"r2": 3}, {"ok": 90, "bad": 30}),
        ("cluster_smote", {"r2": 2}, {"ok": 970, "bad": 485}),
    ],
)
def test_classes_are_sized_by_the_ratios(name, options, expected):
    rows, labels = blobs(("ok", 970, 0), ("bad", 30, 8))
    answer = run(name, rows, labels, **options)
    assert sizes(answer, labels) == expected
    assert not answer.notes


def test_r1_is_lowered_rather_than_a_minority_row_dropped():
    rows, labels = blobs(("ok", 970, 0), ("bad", 30, 8))
    answer = run("hybrid", rows, labels, r1=10, r2=3)
    assert sizes(answer, labels) == {"ok": 90, "bad": 30}
    assert answer.notes == ["r1 was lowered from 10 to 8.33, so that no minority row is dropped."]


@given(
    name=st.sampled_from(NAMES),
    counts=st.lists(st.integers(2, 60), min_size=2, max_size=4),
    r2=st.sampled_from([1, 1.5, 3]),
)
def test_any_classes_keep_their_minority_rows_and_repeat_with_the_seed(name, counts, r2):
    rows, labels = blobs(*((f"c{i}", size, i) for i, size in enumerate(counts)))
    answer, again = (run(name, rows, labels, seed=3, r2=r2) for _ in range(2))
    assert set(np.flatnonzero(labels != f"c{np.argmax(counts)}")) <= set(answer.kept)
    assert len(set(answer.kept)) == len(answer.kept)
    assert len(answer.made) == len(answer.made_labels)
    assert answer.made.equals(again.made)
    assert answer.kept.tolist() == again.kept.tolist()


@given(st.lists(st.integers(1, 500), min_size=1, max_size=20), st.integers(0, 3000))
def test_quotas_are_proportional_and_add_up(clusters, total):
    shares = quotas(clusters, total)
    assert shares.sum() == total
    assert (np.abs(shares - np.array(clusters) * total / sum(clusters)) < 1).all()


def test_both_classes_keep_their_shape():
    rows, labels = blobs(("ok", 900, 0), ("ok", 100, 30), ("bad", 30, -30), ("bad", 10, 60))
    answer = run("hybrid", rows, labels, r1=2.6, clusters=2)
    kept = rows.x[answer.kept][labels == "ok"]
    assert ((kept > 15).sum(), len(kept)) == (20, 200)
    assert ((answer.made.x > 50).sum(), (answer.made.x < -20).sum()) == (40, 120)


def test_a_cluster_is_narrowed_by_each_rule_and_topped_up_from_the_last_cut():
    rows = np.arange(20)
    items = np.column_stack([rows < 10, rows % 5 == 0, rows > 10])
    kept = set(narrow(rows, 4, items, np.array([[0], [1], [2]]), np.random.default_rng(0)))
    assert len(kept) == 4
    assert {0, 5} < kept < set(range(10))


def test_undersampling_prefers_the_rows_of_confident_rules():
    rows, labels = blobs(("ok", 1000, 0), ("bad", 200, 1.5))
    kept = rows.iloc[run("key_rule", rows, labels, clusters=1).kept[:200]]
    assert (kept.x + kept.y).mean() < -0.5


def test_a_category_comes_from_the_nearer_end():
    rows = pd.DataFrame(
        {"x": [0.0, 10.0, *range(100, 200)], "die": pd.Categorical(["A", "B", *["A"] * 100])}
    )
    made = run("cluster_smote", rows, pd.Series(["bad"] * 2 + ["ok"] * 100)).made
    assert made.x.between(0, 10).all()
    assert ((made.x > 5) == (made.die == "B")).all()


@pytest.mark.parametrize("exact_pairs", [10**9, 0])
def test_rows_that_land_in_another_class_are_drawn_again(monkeypatch, exact_pairs):
    monkeypatch.setattr("tundish.plugins.balancers.noise._EXACT_PAIRS", exact_pairs)
    rows, labels = blobs(("bad", 4, -8), ("ok", 400, 0), ("bad", 4, 8))
    made = run("cluster_smote", rows, labels, clusters=1, retries=30).made
    judge = KNeighborsClassifier(5).fit(rows / rows.std(), labels)
    assert len(made.drop_duplicates()) == 392
    assert (judge.predict(made / rows.std()) == "bad").all()


def test_retries_are_bounded_and_fall_back_on_real_rows():
    rows, labels = blobs(("ok", 500, 0), ("bad", 6, 0))
    answer = run("cluster_smote", rows, labels)
    assert len(answer.made) == 494
    assert len(answer.made.merge(rows[labels == "bad"])) > 450
    assert "repeat a real row" in answer.notes[0]
