"""Names the fewest cells that explain a row's failed rules, and suggests a value for one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import pyarrow as pa

from tundish.contracts.format import Mask, Positions
from tundish.contracts.rule import Rule
from tundish.contracts.sentences import either
from tundish.pipeline.checking.checker import Checker
from tundish.pipeline.checking.repairs import Repairs
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope
from tundish.wording import listing

_MOST_TRIES = 5_000


@dataclass(frozen=True)
class Charge:
    """Rows that broke a rule, in each of which at least one of these cells is wrong."""

    rule: NamedRule
    cells: Sequence[str]
    rows: Positions


def blame(
    checker: Checker, scope: RowScope, charges: Sequence[Charge]
) -> tuple[pa.Array, pa.Array]:
    """For each row: the cells to look at, and a suggestion if there is one."""
    patterns, members = _patterns(charges, scope.rows)
    wordings, suspects = [], defaultdict(list)
    for pattern, member in enumerate(members):
        own = [charges[at] for at in np.flatnonzero(member).tolist()]
        cover = _fewest_cells([charge.cells for charge in own])
        choices = (listing(map(scope.label, cells), "or", most=4) for cells in cover)
        wordings.append(listing(choices, most=8) or None)
        for name in _repairable(own, cover[0], checker) if len(cover) == 1 else ():
            suspects[name].append(pattern)
    repairs = Repairs(checker.rules, scope, checker.reader.usual)
    in_order = (name for name in scope.columns if name in suspects)
    repairs.search({name: np.isin(patterns, suspects[name]) for name in in_order})
    blamed = pa.array(wordings, pa.string()).take(patterns)
    return either(repairs.certain, repairs.columns, blamed), repairs.suggestions


def _patterns(charges: Sequence[Charge], rows: int) -> tuple[Positions, Mask]:
    """Sort rows by the charges against them. Also gives each pattern's charges."""
    member = np.zeros((rows, len(charges) + 1), bool)
    for at, charge in enumerate(charges):
        member[charge.rows, at] = True
    packed = np.packbits(member, axis=1)
    keys = pa.array(packed.view(f"V{packed.shape[1]}")[:, 0].tolist(), pa.binary())
    patterns = keys.dictionary_encode().indices.to_numpy().astype(np.int64)
    return patterns, member[np.unique(patterns, return_index=True)[1]]


def _repairable(charges: Sequence[Charge], cells: Sequence[str], checker: Checker) -> Iterator[str]:
    checks = [charge.rule.check for charge in charges]
    if not all(isinstance(check, Rule) and check.repairable for check in checks):
        return
    for name in cells:
        # Among many inputs some slip always happens to work, so it needs other evidence.
        if name in checker.reader.usual or all(_is_central(name, charge) for charge in charges):
            yield name


def _is_central(name: str, charge: Charge) -> bool:
    is_sum = isinstance(charge.rule.check, Rule) and charge.rule.check.adds_up
    return is_sum or len(charge.cells) <= 3 or name == charge.cells[0]


def _fewest_cells(charges: Sequence[Sequence[str]]) -> list[list[str]]:
    """A smallest cover of the charges. Cells that explain the same ones are listed together."""
    certain = dict.fromkeys(cells[0] for cells in charges if len(cells) == 1)
    explains: dict[str, frozenset[int]] = defaultdict(frozenset)
    for at, cells in enumerate(charges):
        for name in cells if certain.keys().isdisjoint(cells) else ():
            explains[name] |= {at}
    alike = defaultdict(list)
    for name, explained in explains.items():
        alike[explained].append(name)
    best = [one for one in alike if not any(one < other for other in alike)]
    ways = Counter(at for one in best for at in one)
    needed = [one for one in best if any(ways[at] == 1 for at in one)]
    spare = [one for one in best if one not in needed]
    extras = (extra for size in range(len(spare)) for extra in combinations(spare, size))
    covers = (
        e for e in islice(extras, _MOST_TRIES) if len(frozenset().union(*needed, *e)) == len(ways)
    )
    return [[name] for name in certain] + [alike[one] for one in [*needed, *next(covers, spare)]]
