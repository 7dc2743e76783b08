from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tundish
from tundish.contracts.itemsets import expected_itemsets


def as_dict(rules):
    sets = (tuple(item for item in row if item >= 0) for row in rules.itemsets.tolist())
    return dict(
        zip(sets, zip(rules.hits.tolist(), rules.matches.tolist(), strict=True), strict=True)
    )


def by_brute_force(items, in_class, least, confidence, longest):
    found = {}
    for length in range(1, longest + 1):
        for chosen in combinations(range(items.shape[1]), length):
            rows = items[:, chosen].all(axis=1)
            hits, matches = int((rows & in_class).sum()), int(rows.sum())
            if hits >= least and hits / matches >= confidence:
                found[chosen] = hits, matches
    return found


def mine(name, items, in_class, support, confidence, longest):
    miner = tundish.installed().create("miner", name)
    return miner.rules(
        items, in_class, min_support=support, min_confidence=confidence, longest=longest
    )


@pytest.mark.parametrize("name", ["eclat", "fpgrowth"])
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([2, 63, 64, 65, 300, 2500]),
    width=st.integers(0, 7),
    percent=st.sampled_from([1, 7, 25, 50, 100]),
    longest=st.integers(1, 5),
)
def test_rules_are_those_of_a_brute_force_count(name, seed, rows, width, percent, longest):
    random = np.random.default_rng(seed)
    items = random.random((rows, width)) < random.random(width)
    in_class = np.r_[True, random.random(rows - 1) < 0.4]
    least = -(-percent * in_class.sum() // 100)
    rules = mine(name, items, in_class, percent / 100, 0.4, longest)
    assert as_dict(rules) == by_brute_force(items, in_class, least, 0.4, longest)


def test_both_miners_give_the_same_ranking_when_eclat_works_in_batches(monkeypatch):
    monkeypatch.setattr("tundish.plugins.miners.eclat.CACHE_WORDS", 50)
    monkeypatch.setattr("tundish.plugins.miners.eclat._WORTH_REPACKING", 6)
    random = np.random.default_rng(0)
    items, in_class = random.random((600, 14)) < 0.5, random.random(600) < 0.5
    ours, theirs = (mine(name, items, in_class, 0.05, 0.5, 4) for name in ("eclat", "fpgrowth"))
    assert len(ours) > 200
    assert list(as_dict(ours).items()) == list(as_dict(theirs).items())
    assert (np.diff(ours.confidence) <= 0).all()


def test_a_rule_is_pruned_when_a_shorter_one_is_as_confident():
    random = np.random.default_rng(1)
    items = random.random((200, 6)) < 0.6
    rules = mine("eclat", items, items[:, 0] | (random.random(200) < 0.3), 0.02, 0.1, 4)
    confidence = {chosen: hits / matches for chosen, (hits, matches) in as_dict(rules).items()}
    expected = {
        long
        for long in confidence
        if not any(set(s) < set(long) and confidence[s] >= confidence[long] for s in confidence)
    }
    assert set(as_dict(rules.pruned())) == expected
    assert [chosen for chosen in expected if 0 in chosen] == [(0,)]


def test_the_number_of_itemsets_is_foreseen():
    rows = np.random.default_rng(0).random((1000, 30)) < 0.4
    found = tundish.installed().create("miner", "eclat").itemsets(rows, 25, 5)
    assert expected_itemsets(rows, 25, 5) == pytest.approx(len(found), rel=0.3)


@pytest.mark.parametrize("name", ["eclat", "fpgrowth"])
def test_an_explosion_is_refused_before_it_starts(name):
    items = np.random.default_rng(0).random((400, 300)) < 0.5
    with pytest.raises(tundish.TundishError, match="Raise --min-support"):
        mine(name, items, np.arange(400) < 200, 0.001, 0.5, 8)
