"""Names the fewest cells that explain a row's failed rules, and suggests a value for one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.format import Positions
from tundish.contracts.outcome import ACCEPTED
from tundish.contracts.rule import Rule
from tundish.contracts.sentences import either
from tundish.pipeline.checking.checker import Checker
from tundish.pipeline.checking.evidence import Evidence
from tundish.pipeline.checking.repairs import Repairs
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope
from tundish.wording import listing

_MOST_TRIES = 5_000


def blame(checker: Checker, evidence: Evidence) -> tuple[pa.Array, pa.Array]:
    """For each row of the evidence: the cells to look at, and a suggestion if there is one."""
    scope, rules = evidence.scope, checker.rules
    patterns, failed_rules = _patterns(rules, evidence)
    cells = [_fewest_cells(failed, scope) for failed in failed_rules]
    wordings = [
        " and ".join(listing(map(scope.label, choices), "or", most=4) for choices in cover) or None
        for cover in cells
    ]
    suspects = defaultdict(list)
    for pattern, failed in enumerate(failed_rules):
        for name in _in_all(failed, scope):
            if name in checker.reader.usual or all(_is_central(name, rule) for rule in failed):
                suspects[name].append(pattern)
    repairs = Repairs(rules, scope, checker.reader.usual)
    in_order = (name for name in scope.columns if name in suspects)
    repairs.search({name: np.isin(patterns, suspects[name]) for name in in_order})
    blamed = pa.array(wordings, pa.string()).take(patterns)
    return either(repairs.certain, repairs.columns, blamed), repairs.suggestions


def _patterns(
    rules: Sequence[NamedRule], evidence: Evidence
) -> tuple[Positions, list[list[NamedRule]]]:
    """Sort rows by which rules they fail."""
    failing = defaultdict(lambda: np.zeros(evidence.scope.rows, bool))  # type: ignore[var-annotated]
    for name, outcome in evidence.failures:
        failing[name][outcome.failed[outcome.severities != ACCEPTED]] = True
    patterns = np.zeros(evidence.scope.rows, np.int64)
    for mask in failing.values():
        patterns = pd.factorize(patterns * 2 + mask)[0]
    firsts = np.unique(patterns, return_index=True)[1]
    failed = [rule for rule in rules if rule.name in failing]
    return patterns, [[rule for rule in failed if failing[rule.name][row]] for row in firsts]


def _in_all(failed: Sequence[NamedRule], scope: RowScope) -> Iterator[str]:
    repairable = all(isinstance(rule.check, Rule) and rule.check.repairable for rule in failed)
    for name in failed[0].inputs if failed and repairable else ():
        if name in scope.columns and all(name in rule.inputs for rule in failed):
            yield name


def _is_central(name: str, rule: NamedRule) -> bool:
    """Among many inputs, some slip always happens to work, so only a sum's parts all count."""
    is_sum = isinstance(rule.check, Rule) and rule.check.adds_up
    return is_sum or len(rule.inputs) <= 3 or name == rule.inputs[0]


def _fewest_cells(failed: Sequence[NamedRule], scope: RowScope) -> list[list[str]]:
    """A smallest cover of the rules. Cells that explain the same rules are listed together."""
    explains: dict[str, frozenset[int]] = {}
    for at, rule in enumerate(failed):
        for name in (name for name in rule.inputs if name in scope.columns):
            explains[name] = explains.get(name, frozenset()) | {at}
    alike = defaultdict(list)
    for name, explained in explains.items():
        if not any(explained < other for other in explains.values()):
            alike[explained].append(name)
    everything = frozenset().union(*alike)
    needed = [one for one in alike if one - frozenset().union(*(o for o in alike if o != one))]
    spare = [one for one in alike if one not in needed]
    extras = (extra for size in range(len(spare)) for extra in combinations(spare, size))
    covers = (
        extra
        for extra in islice(extras, _MOST_TRIES)
        if everything == frozenset().union(*needed, *extra)
    )
    return [alike[one] for one in [*needed, *next(covers, spare)]]
