"""Runs the example rows that a ruleset holds."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace

import pandas as pd

from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.rule import TableRule
from tundish.errors import TundishError
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.ruleset.assessing import tally
from tundish.ruleset.document import Mistake, Place
from tundish.ruleset.model import ExampleSpec
from tundish.ruleset.ruleset import NamedRule, Ruleset
from tundish.wording import did_you_mean

_OF_FILES = dict.fromkeys(("sheet", "header", "encoding", "delimiter", "decimal"))


@dataclass
class Trial:
    problems: list[Mistake] = field(default_factory=list)
    passed: set[str] = field(default_factory=set)
    """The rules that some example passes."""
    failed: set[str] = field(default_factory=set)
    """The rules that some example fails, as it says it must."""

    def note(self, place: Place, what: str) -> None:
        self.problems.append(Mistake(place, f"this example {what}"))


def run_examples(ruleset: Ruleset) -> Trial:
    read = ruleset.spec.read.model_copy(update=_OF_FILES)
    spec = ruleset.spec.model_copy(update={"detect": None, "read": read})
    plan, trial = Plan(replace(ruleset, spec=spec)), Trial()
    for at, example in enumerate(spec.examples):
        place = ruleset.place("examples", at)
        try:
            _try(example, plan, place, trial)
        except TundishError as error:
            trial.note(place, f"cannot be run. {error}")
    return trial


def _try(example: ExampleSpec, plan: Plan, place: Place, trial: Trial) -> None:
    frame = pd.DataFrame(example.rows or [example.row or {}], dtype="str")
    if frame.empty:
        raise TundishError("It has no cells.")
    with closing(plan.open(frame)) as source:
        run = Run(source, plan, block_rows=len(frame))
        [checked] = run.blocks()
    for header in run.reader.unmatched:
        hint = did_you_mean(header, plan.ruleset.columns)
        trial.note(place, f'has "{header}", which is not a column.{hint}')
    verdicts = {rule.name: _verdict(rule, checked) for rule in run.checker.rules}
    trial.passed |= {name for name, (passes, _) in verdicts.items() if passes}
    known = [rule.name for rule in plan.ruleset.rules]
    for name in example.fails:
        if name not in known:
            trial.note(place, f'names "{name}", which is not a rule.{did_you_mean(name, known)}')
        elif verdicts.get(name, (False, False))[1]:
            trial.failed.add(name)
        else:
            trial.note(place, f'should fail "{name}", but does not.')
    for rule in () if example.fails else run.checker.rules:
        if verdicts[rule.name][1] and not _needs_more(rule, run):
            demand = rule.check.describe(checked.scope)
            trial.note(place, f'should pass, but fails "{rule.name}": {demand}.')


def _verdict(rule: NamedRule, checked: CheckedBlock) -> tuple[bool, bool]:
    """Whether some row passes, and whether some row fails."""
    if isinstance(rule.check, TableRule):
        totals = Counter(tally(rule, checked.scope))
        fails = bool(list(rule.check.conclude(totals, checked.scope)))
        return not fails, fails
    outcome = checked.outcomes[rule.name]
    judged = checked.rows - outcome.skipped - outcome.unchecked
    return judged > len(outcome.failed), len(outcome.failed) > 0


def _needs_more(rule: NamedRule, run: Run) -> bool:
    """Whether it fails only for the rows or columns that an example leaves out."""
    if isinstance(rule.check, TableRule):
        return True
    absent = [name for name in rule.inputs if name not in run.reader.bindings]
    if rule.check.name == "required":
        return rule.inputs[0] in absent
    return bool(absent) and "is_blank" in getattr(rule.check, "check", "")
