"""The first findings of every rule, and their rows, in bounded memory."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.destination import FINDINGS
from tundish.contracts.format import Positions
from tundish.contracts.outcome import CheckedBlock

Finding = dict[str, Any]


class FirstFindings:
    """Shares `most` places evenly among the rules. Each rule gets at least one."""

    def __init__(self, most: int) -> None:
        self.totals = Counter[str]()
        self._most = most
        self._kept: dict[str, pa.Table] = {}

    def add(self, findings: pa.Table) -> None:
        counts = pc.value_counts(findings["rule"]).to_pylist()
        self.totals.update({one["values"]: one["counts"] for one in counts})
        share = fair_share(self.totals.values(), self._most)
        for rule in (one["values"] for one in counts):
            kept = self._kept.get(rule, FINDINGS.empty_table())
            if (room := share - len(kept)) > 0:
                first = pc.indices_nonzero(pc.equal(findings["rule"], rule))[:room]
                self._kept[rule] = pa.concat_tables([kept, findings.take(first)])

    def by_rule(self) -> dict[str, list[Finding]]:
        share = fair_share(self.totals.values(), self._most)
        return {rule: kept[:share].to_pylist() for rule, kept in self._kept.items()}


class FirstRows:
    """Picks the rows that `FirstFindings` will keep findings about, before those are worded."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._totals = Counter[str]()

    def pick(self, checked: CheckedBlock) -> Positions:
        before = self._totals.copy()
        failures = list(_failures(checked))
        for rule, positions in failures:
            self._totals[rule] += len(positions)
        share = fair_share(self._totals.values(), self._most)
        picked = [positions[: max(share - before[rule], 0)] for rule, positions in failures]
        return np.unique(np.concatenate([np.zeros(0, np.int64), *picked]))


def fair_share(sizes: Collection[int], most: int) -> int:
    """The highest cap on each size that keeps their sum within `most`, but at least 1."""
    left = most
    for done, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - done)):
            return max(share, 1)
        left -= size
    return most


def _failures(checked: CheckedBlock) -> Iterator[tuple[str, Positions]]:
    yield from ((rule, one.failed) for rule, one in checked.outcomes.items() if len(one.failed))
    flaws = checked.block.flaws
    for rule in {flaw.rule for flaw in flaws}:
        yield rule, np.array([flaw.position for flaw in flaws if flaw.rule == rule])
    if checked.judgement is not None:
        rules = checked.judgement.findings["rule"]
        for rule in rules.unique():
            yield rule, rules.index[rules == rule].to_numpy() - checked.start
