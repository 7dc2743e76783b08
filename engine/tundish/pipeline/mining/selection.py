"""Picks a short rule base from all the rules that a miner found."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tundish.contracts.format import Mask
from tundish.contracts.itemsets import NO_ITEM, Items, Rules, measure
from tundish.pipeline.mining.evidence import MARGIN, evidence, price, purity
from tundish.pipeline.mining.search import Draft, plainness

_EVEN_ODDS = 0.5


def select(
    candidates: Rules,
    terms: Sequence[Draft],
    items: Items,
    members: Mask,
    least: int,
    min_confidence: float,
) -> Iterator[tuple[Draft, float]]:
    """Each time, the rule with the most evidence on the rows that earlier ones leave, and that.

    A rule that only repeats a better one has none there, and nor has one that chance explains.
    """
    costs = np.array([*(sum(c.cost for c in term) for term in terms), 0.0])
    shares = np.array([*map(plainness, terms), 1.0])
    whole = evidence(candidates.hits, candidates.matches, members.sum(), len(members))
    left = candidates[whole >= costs[candidates.itemsets].sum(axis=1) + _safe_margin(members)]
    while len(left):
        counts = (left.hits, left.matches)
        worth = evidence(*counts, members.sum(), len(members)) * purity(*counts)
        worth *= shares[left.itemsets].prod(axis=1)
        worth -= price(costs[left.itemsets].sum(axis=1), *counts)
        for best in np.argsort(-worth, kind="stable")[: np.count_nonzero(worth >= MARGIN)]:
            chosen = [item for item in left.itemsets[best].tolist() if item != NO_ITEM]
            if _each_tells(items[:, chosen], costs[chosen].tolist(), members):
                break
        else:
            return
        yield tuple(c for item in chosen for c in terms[item]), float(worth[best])
        unexplained = ~items[:, chosen].all(axis=1)
        items, members = items.T.compress(unexplained, axis=1).T, members[unexplained]
        # A rule that adds mostly false alarms would spoil the ones before it.
        left = measure(left.itemsets, items, members, least, min(min_confidence, _EVEN_ODDS))


def _safe_margin(members: Mask) -> float:
    """Asked on the whole table, so that shuffled labels give no rules.

    More rows give chance more places to cut, up to a point.
    """
    return 4 + math.log(min(members.sum(), (~members).sum(), 150)) / 2


def _each_tells(items: Items, costs: list[float], members: Mask) -> bool:
    """Whether no condition owes its place to chance, or to the others."""
    failed = (~items).sum(axis=1, dtype=np.int8)
    meets = failed == 0
    for item, cost in zip(items.T, costs, strict=True):
        others = failed == ~item
        counts = (meets & members, meets, others & members, others)
        if evidence(*(int(np.count_nonzero(rows)) for rows in counts)) < cost:
            return False
    return True
