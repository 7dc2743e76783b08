"""From labelled rows to a rule base: balance, discretise, mine, prune and select."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from tundish.contracts.balancer import Balancer
from tundish.contracts.itemsets import Items, measure
from tundish.contracts.miner import Miner, rows_needed
from tundish.contracts.plugin import answering
from tundish.pipeline.mining.conditions import Condition, Quantity
from tundish.pipeline.mining.cuts import fixed_bins
from tundish.pipeline.mining.examples import Examples
from tundish.pipeline.mining.resampling import resample
from tundish.pipeline.mining.rulebase import Learned, RuleBase
from tundish.pipeline.mining.search import Draft, drafts
from tundish.pipeline.mining.selection import select
from tundish.pipeline.mining.settings import Settings
from tundish.pipeline.mining.shortlist import Shortlist
from tundish.progress import track

_MOST_CONDITIONS = 48
"""Per class. All their sets of four stay well within what a miner may list."""
_MOST_DRAFTS = 30
_MOST_PASSING_RULES = 5


def learn(
    examples: Examples,
    failures: Sequence[str],
    settings: Settings,
    balancer: Balancer | None,
    miner: Miner,
) -> RuleBase:
    """Balanced and synthetic rows help to propose rules. Only real rows decide on them."""
    real = examples.real
    notes: Sequence[str] = ()
    if balancer and len(examples.rows.columns):
        balanced = resample(examples, balancer, settings.seed)
        examples, notes = examples[balanced.kept].joined(balanced), balanced.notes

    failing: list[Learned] = []
    passing: list[Learned] = []
    labels = [*failures, *(label for label in real.sizes if label not in failures)]
    for label in track(labels if len(real.rows.columns) else [], "Mining", len(labels)):
        if label in failures:
            failing += _rules(label, real, examples, None, settings.max_rules, settings, miner)
        elif failing:
            # What passes is what avoids the failures, so no new pairs are sought for it.
            pairs = [c.quantity for rule in failing for c in rule.conditions if c.quantity.pairing]
            most = min(settings.max_rules, _MOST_PASSING_RULES)
            known = [replace(pair, proven=True) for pair in dict.fromkeys(pairs)]
            passing += _rules(label, real, examples, known, most, settings, miner)
    failing.sort(key=lambda rule: -rule.worth)
    return RuleBase([*failing[: settings.max_rules], *passing], real.sizes, notes)


def _rules(
    label: str,
    real: Examples,
    training: Examples,
    pairs: Sequence[Quantity] | None,
    most: int,
    settings: Settings,
    miner: Miner,
) -> list[Learned]:
    members, trained = real.members(label), training.members(label)
    if trained.all() or not trained.any():
        return []
    if settings.bins == "outcome":
        random = np.random.default_rng(settings.seed)
        shortlist = Shortlist(training.columns, trained, members, pairs, random)
        conditions: dict[Condition, None] = {}
        tries = _MOST_DRAFTS if pairs is None else most
        for draft in islice(drafts(real.columns, members, shortlist, settings), tries):
            if len(conditions) + len(draft) > _MOST_CONDITIONS:
                break
            conditions |= dict.fromkeys(draft)
        terms: list[Draft] = [(condition,) for condition in conditions]
    else:
        terms = list(fixed_bins(training.columns, settings.bins, settings.bin_count))

    with answering(miner):
        mined = miner.rules(
            _items(terms, training),
            trained,
            min_support=settings.min_support,
            min_confidence=settings.min_confidence,
            longest=settings.max_conditions,
        )
    items = _items(terms, real)
    least = rows_needed(settings.min_support, int(members.sum()))
    rules = measure(mined.itemsets, items, members, least, settings.min_confidence)
    chosen = select(rules.pruned(), terms, items, members, least, settings.min_confidence)
    learned = []
    for draft, worth in islice(chosen, most):
        rows = _items([draft], real)[:, 0]
        hits, matches = int((rows & members).sum()), int(rows.sum())
        learned.append(Learned(_in_reading_order(draft), label, worth, hits, matches))
    return learned


def _in_reading_order(draft: Draft) -> list[Condition]:
    """Bounds on one quantity read best side by side, the lower one first."""
    order = [condition.quantity for condition in draft]
    return sorted(draft, key=lambda c: (order.index(c.quantity), c.sign.startswith("<")))


def _items(terms: Sequence[Draft], examples: Examples) -> Items:
    items = np.ones((len(terms), len(examples.labels)), dtype=bool)
    for item, term in zip(items, terms, strict=True):
        for condition in term:
            item &= condition.meets(examples.columns)
    return items.T
