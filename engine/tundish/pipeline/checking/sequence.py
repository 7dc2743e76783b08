"""Takes a table's blocks in order: numbers their rows, and applies rules such as `unique`."""

from collections import Counter

from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.rule import OrderedRule
from tundish.pipeline.checking.checker import Checker
from tundish.ruleset.assessing import assess_in_order


class Sequence:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._memories = [
            (rule, rule.check.start())
            for rule in checker.rules
            if isinstance(rule.check, OrderedRule)
        ]
        self._rows = 0
        self._lines: Counter[str | None] = Counter()

    def __call__(self, checked: CheckedBlock) -> CheckedBlock:
        checked.start, checked.lines_before = self._rows, self._lines[checked.block.file]
        self._rows += checked.rows
        self._lines[checked.block.file] += checked.block.line_count
        for rule, memory in self._memories:
            outcome = assess_in_order(rule, memory, checked.scope, checked.trusted, checked.start)
            self._checker.enter(checked, rule, outcome)
        return checked
