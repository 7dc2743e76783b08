"""Puts a rule base in the user's terms: words, figures, plots, warnings and advice."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tundish.contracts.format import Mask
from tundish.contracts.miner import Miner
from tundish.pipeline.mining.conditions import Columns, Condition, Quantity
from tundish.pipeline.mining.cuts import best_cut
from tundish.pipeline.mining.evidence import MARGIN, evidence
from tundish.pipeline.mining.examples import Examples
from tundish.pipeline.mining.labelled import Labelled
from tundish.pipeline.mining.learning import learn
from tundish.pipeline.mining.profiles import profiles
from tundish.pipeline.mining.rulebase import RuleBase, expression
from tundish.pipeline.mining.settings import Settings
from tundish.results.mine import MinedRule

_LAXEST = {"min_support": 0.001, "min_confidence": 0.001, "max_rules": 1, "bins": "outcome"}
_GIVEAWAY_ROWS = 20
_GIVEAWAY_SHARE = 0.1
_NEARLY_ALL = 0.995


def describe(
    base: RuleBase, labelled: Labelled, failures: Sequence[str]
) -> tuple[list[MinedRule], int]:
    """The rules with their counts, and how many failures they explain."""
    real = labelled.real
    explained = np.zeros(len(real.labels), dtype=bool)
    described, numbers = [], Counter[str]()
    for rule in base.rules:
        when = expression(rule.conditions)
        rows, members = labelled.holds(when), real.members(rule.then)
        hits, matches, size = (int(mask.sum()) for mask in (rows & members, rows, members))
        if not hits:
            continue
        if is_failure := rule.then in failures:
            explained |= rows & members
        numbers[kind := "failure" if is_failure else "pass"] += 1
        described.append(
            MinedRule(
                name=f"{kind}-{numbers[kind]}",
                when=when,
                words=words(rule.conditions),
                then=rule.then,
                is_failure=is_failure,
                matches=matches,
                hits=hits,
                support=hits / size,
                lift=hits / matches / (size / len(members)),
                profiles=profiles(rule.conditions, real.columns, members),
            )
        )
    return described, int(explained.sum())


def words(conditions: Sequence[Condition]) -> str:
    """A quantity with two bounds is named once: `x is above 5 and below 7`."""
    phrases = []
    for earlier, condition in zip([None, *conditions], conditions, strict=False):
        repeated = earlier and earlier.quantity == condition.quantity
        phrases.append(
            condition.words if repeated else f"{condition.quantity.words} is {condition.words}"
        )
    return " and ".join(phrases)


def advice(real: Examples, failures: Sequence[str], settings: Settings, miner: Miner) -> str:
    """Tells limits that were too strict from a table that has nothing to find."""
    lax = learn(real, failures, settings.model_copy(update=_LAXEST), None, miner)
    if not (rule := next((rule for rule in lax.rules if rule.then in failures), None)):
        return (
            "Nothing stands out from chance. A lower --min-support (now"
            f" {settings.min_support:g}) admits rarer rules, but more rows or other columns"
            " are more likely to help."
        )
    confidence, support = rule.hits / rule.matches, rule.hits / lax.sizes[rule.then]
    remedies = {
        "lower --min-confidence": confidence < settings.min_confidence,
        "lower --min-support": support < settings.min_support,
    }
    remedy = " and a ".join(text for text, helps in remedies.items() if helps)
    remedy = f"a {remedy}" if remedy else "--bins outcome --balancer none"
    return (
        f"The strongest pattern, {words(rule.conditions)}, has confidence {confidence:.2g} and"
        f" support {support:.2g}. Try {remedy}."
    )


def leaks(real: Examples, failures: Sequence[str], label: str) -> list[str]:
    """Columns that look written after the outcome was known."""
    columns = real.columns
    warnings = {}
    for failure in failures:
        members = real.members(failure)
        for name in columns.arrays:
            if name not in warnings and (telling := _giveaway(Quantity((name,)), columns, members)):
                rows = telling.meets(columns)
                warnings[name] = (
                    f'"{name}" may give the label away: {label} is {failure} in'
                    f" {(rows & members).sum():,} of the {rows.sum():,} rows where"
                    f" {words([telling])}. If it is known only with the outcome, leave it out"
                    " with --ignore."
                )
    return list(warnings.values())


def _giveaway(quantity: Quantity, columns: Columns, members: Mask) -> Condition | None:
    """A category that always means failure, or a cut that alone sorts nearly every row.

    A process limit can mean certain failure too, but it seldom explains every failure.
    """
    size = int(members.sum())
    is_category = quantity.names[0] in columns.levels
    least = max(_GIVEAWAY_ROWS, size * (_GIVEAWAY_SHARE if is_category else _NEARLY_ALL))

    def score(hits: np.ndarray, matches: np.ndarray) -> np.ndarray:
        certain = (hits >= least) & (hits >= _NEARLY_ALL * matches)
        return np.asarray(evidence(hits, matches, size, len(members)) * certain)

    cut = best_cut(quantity, columns, np.arange(len(members)), members, score)
    if cut is None:
        return None
    rows = cut.meets(columns)
    return cut if score((rows & members).sum(), rows.sum()) > cut.cost + MARGIN else None
