"""Finds rules that contradict each other, or that can never apply, pass or fail."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from tundish.pipeline.linting.probing import Prober, columns_of
from tundish.registry import installed
from tundish.ruleset.document import Mistake
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.wording import figure, listing


def logic_problems(ruleset: Ruleset) -> Iterator[Mistake]:
    prober, sound = Prober(ruleset), []
    for rule in ruleset.rules:
        parts = prober.parts(rule)
        fault = (
            _never_applies(rule, prober) or _is_decided(parts, prober) or _sum_fault(rule, ruleset)
        )
        if fault:
            yield Mistake(rule.place, f'rule "{rule.name}" {fault}')
        elif not rule.column:
            sound += parts
    for rules in _neighbours(sound):
        if _contradict(rules, prober):
            *others, last = rules
            names = listing(f'"{rule.name}" ({rule.place})' for rule in others)
            message = f'rule "{last.name}" contradicts {names}: no row can pass them together.'
            yield Mistake(last.place, message)


def _never_applies(rule: NamedRule, prober: Prober) -> str | None:
    if not rule.spec.when:
        return None
    check = installed().create("rule", {"check": {"check": rule.spec.when}})
    parts = prober.parts(replace(rule, check=check))
    if parts and (cases := prober.cases(parts)) and not cases.applies(rule).any():
        return f"can never fire: no valid row has `{rule.spec.when.strip()}`."
    return None


def _is_decided(parts: Sequence[NamedRule], prober: Prober) -> str | None:
    can_fail = not parts
    for part in parts:
        if not (cases := prober.cases([part])):
            return None
        verdicts = cases.verdicts(part)
        # `when: x > 5` with `check: false` is a way to forbid something.
        is_ban = part.spec.when and not columns_of(
            replace(part, spec=part.spec.model_copy(update={"when": None}))
        )
        if verdicts.false.any() and not verdicts.true.any() and not is_ban:
            names = listing(columns_of(part))
            return f"can never pass: it contradicts itself or what is allowed for {names}."
        is_own = part.column and part.spec.severity == "error"
        can_fail |= bool(verdicts.false.any() or is_own or part.check.name == "required")
    return None if can_fail else "can never fail: every row that its columns allow passes it."


def _sum_fault(rule: NamedRule, ruleset: Ruleset) -> str | None:
    if rule.check.name != "sum":
        return None
    options = rule.check.model_dump()
    parts = [ruleset.columns.get(name) for name in options["sum"]]
    for end, sign, word in (("min", 1, "at least"), ("max", -1, "at most")):
        limits = [limit for part in parts if isinstance(limit := getattr(part, end, None), float)]
        beyond = sign * (sum(limits) - options["equals"]) - options["tolerance"]
        if len(limits) == len(parts) and beyond > 1e-9:
            return f"can never pass: its columns' limits add up to {word} {figure(sum(limits))}."
    return None


def _neighbours(rules: Sequence[NamedRule]) -> Iterator[list[NamedRule]]:
    """Pairs that share a column, and threes that join three columns in a ring."""
    columns = [frozenset(columns_of(rule)) for rule in rules]
    users, links = defaultdict(list), defaultdict(list)
    for at, names in enumerate(columns):
        links[names].append(at)
        for name in names:
            users[name].append(at)
    pairs = {pair for sharing in users.values() for pair in combinations(sharing, 2)}
    for first, second in sorted(pairs):
        if rules[first].name != rules[second].name:
            yield [rules[first], rules[second]]
        if len(columns[first]) == len(columns[second]) == 2:
            closing = links.get(columns[first] ^ columns[second], ())
            yield from ([rules[first], rules[second], rules[at]] for at in closing if at > second)


def _contradict(rules: Sequence[NamedRule], prober: Prober) -> bool:
    """Whether every row that one of them applies to must fail one or another."""
    names = {rule.name for rule in rules}
    if any(names & set(rule.spec.unless_failed) for rule in rules):
        return False
    if not (cases := prober.cases(rules)):
        return False
    verdicts = [cases.verdicts(rule) for rule in rules]
    filled = np.all([column.known for column in cases.scope.columns.values()], axis=0)
    fails = np.any([verdict.false for verdict in verdicts], axis=0)
    judged = (verdict.known & filled for verdict in verdicts if (verdict.true & filled).any())
    return any(fails[rows].all() for rows in judged)
