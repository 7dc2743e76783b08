"""Adds up the blocks of a run, and gives the verdict on the table."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.format import flat_names
from tundish.contracts.outcome import SEVERITIES, CheckedBlock
from tundish.contracts.rule import TableRule
from tundish.errors import TundishError
from tundish.pipeline.checking.findings import message_of
from tundish.pipeline.checking.run import Run
from tundish.registry import installed
from tundish.results.detection import DetectionSummary
from tundish.results.summary import RuleCounts, Summary, TableFinding
from tundish.ruleset.assessing import tally
from tundish.ruleset.ruleset import NamedRule
from tundish.ruleset.scope import RowScope
from tundish.wording import count, did_you_mean, listing


class Tally:
    def __init__(self, run: Run) -> None:
        self._run, self._rules = run, run.checker.rules
        self._spec, self._scope = run.plan.ruleset.spec, RowScope(run.reader.vocabulary, 0, {})
        self._rows = self._rejected = 0
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._totals: dict[str, Counter[str]] = defaultdict(Counter)
        self._flaws: dict[str, Counter[str]] = defaultdict(Counter)
        self._used_excuses: set[tuple[str, int]] = set()
        self._watch = run.scorer.model.watch(trained=run.scorer.trained) if run.scorer else None

    def add(self, checked: CheckedBlock) -> None:
        self._rows += checked.rows
        self._rejected += int(np.count_nonzero(checked.rejected))
        for flaw in checked.block.flaws:
            self._flaws[flaw.rule]["error" if self._run.checker.strict else flaw.severity] += 1
        for rule in self._rules:
            if isinstance(rule.check, TableRule):
                self._totals[rule.name].update(tally(rule, checked.scope, checked.trusted))
                continue
            outcome, counts = checked.outcomes[rule.name], self._counts[rule.name]
            counts["skipped"] += outcome.skipped
            counts["unchecked"] += outcome.unchecked
            if len(outcome.failed):
                levels = np.bincount(outcome.severities, minlength=len(SEVERITIES)).tolist()
                counts.update(dict(zip(SEVERITIES, levels, strict=True)))
                self._used_excuses |= {(rule.name, at) for at in outcome.excuses.values()}
        if self._watch:
            self._watch.add(checked.features, checked.judgement)

    def conclude(self, seed: int) -> Summary:
        run, ruleset = self._run, self._run.plan.ruleset
        detection = self._watch.conclude() if self._watch else None
        problems = [*self._missing(), *self._whole_table(), *self._rates(), *self._unused_excuses()]
        problems += [
            self._warning("detect", "model", text)
            for text in (detection.warnings if detection else ())
        ]
        rules = {name: self._flaw_counts(name) for name in self._flaws}
        rules |= {rule.name: self._rule_counts(rule, problems) for rule in self._rules}
        self._refuse_if_idle(rules, detection)
        rejects = bool(run.scorer and run.scorer.rejects and detection and detection.flagged)
        rated = {rule.name for rule in self._rules if rule.spec.max_failure_rate is not None}
        unallowed = rejects or any(one.errors for name, one in rules.items() if name not in rated)
        return Summary(
            ok=not any(problem.severity == "error" for problem in problems)
            and (self._spec.max_failure_rate is not None or not unallowed),
            rows=self._rows,
            passed=self._rows - self._rejected,
            rejected=self._rejected,
            rules=rules,
            table_findings=problems,
            detection=detection,
            unmatched_headers=list(run.reader.unmatched) if ruleset.columns else [],
            idle_rules=[name for name, one in rules.items() if not one.passed + one.failed],
            notes=[*run.reader.notes, *(run.scorer.model.notes if run.scorer else ())],
            input=run.source.name,
            layout={key: value for key, value in asdict(run.source.layout).items() if value},
            conventions=run.reader.conventions.model_dump(),
            ruleset={"name": ruleset.name, "sha256": ruleset.sha256} if ruleset.document else None,
            model=str(run.plan.paths[0]) if run.plan.saved else None,
            strict=run.checker.strict,
            ignored=run.ignore,
            seed=seed,
            versions=self._versions(),
        )

    def _versions(self) -> dict[str, str]:
        plugins: list[Any] = [rule.check for rule in self._rules]
        if self._run.scorer:
            detectors, combiner = self._run.scorer.model.plugins
            plugins += [*detectors.values(), combiner]
        origins = dict(map(installed().origin, dict.fromkeys(map(type, plugins))))
        libraries = {library.__name__: library.__version__ for library in (np, pd, pa)}
        return {
            **origins,
            "python": platform.python_version(),
            **libraries,
        }

    def _rule_counts(self, rule: NamedRule, problems: list[TableFinding]) -> RuleCounts:
        counts = self._counts[rule.name]
        if isinstance(rule.check, TableRule):
            # The rows stand or fall together, though none is rejected.
            broken = any(problem.rule == rule.name for problem in problems)
            counts = Counter({"together": self._rows * broken})
        failed = counts.total() - counts["skipped"] - counts["unchecked"]
        when = f" when {self._scope.in_words(rule.spec.when)}" if rule.spec.when else ""
        return RuleCounts(
            passed=self._rows - counts.total(),
            failed=failed,
            skipped=counts["skipped"],
            unchecked=counts["unchecked"],
            errors=counts["error"],
            accepted=counts["accepted"],
            severity=rule.spec.severity,
            stage=rule.stage,
            description=rule.check.describe(self._scope) + when,
            bounds={} if when else rule.check.bounds(self._scope),
        )

    def _flaw_counts(self, name: str) -> RuleCounts:
        counts = self._flaws[name]
        return RuleCounts(
            passed=self._rows - counts.total(),
            failed=counts.total(),
            errors=counts["error"],
            severity="error" if counts["error"] else "warning",
            stage="read",
            description="each row must be one line with a cell for each header",
        )

    def _missing(self) -> Iterator[TableFinding]:
        reader = self._run.reader
        for name in reader.missing:
            message = f'The table has no column "{name}".{did_you_mean(name, reader.unmatched)}'
            yield TableFinding(
                stage="read", rule=f"{name}.present", severity="error", message=message, column=name
            )
        if not self._rows and not self._spec.allow_empty:
            yield TableFinding(
                stage="read", rule="has-rows", severity="error", message="The table has no rows."
            )

    def _whole_table(self) -> Iterator[TableFinding]:
        for rule in self._rules:
            if isinstance(rule.check, TableRule):
                for complaint in rule.check.conclude(self._totals[rule.name], self._scope):
                    yield TableFinding(
                        stage="rule",
                        rule=rule.name,
                        severity="error" if self._run.checker.strict else rule.spec.severity,
                        message=message_of(rule, complaint, self._scope),
                        column=self._scope.label(complaint.column),
                        value=complaint.value,
                        expected=complaint.expected,
                    )

    def _rates(self) -> Iterator[TableFinding]:
        allowances = [
            (r.name, r.spec.max_failure_rate, self._counts[r.name]["error"], f"fail {r.name}")
            for r in self._rules
        ]
        allowances.append(
            ("max_failure_rate", self._spec.max_failure_rate, self._rejected, "are rejected")
        )
        for name, allowed, rows, what in allowances:
            if allowed is not None and rows > allowed * self._rows * (1 + 1e-12):
                share = f"{rows:,} of {count(self._rows, 'row')} ({100 * rows / self._rows:.3g}%)"
                message = f"{share} {what}, but at most {100 * allowed:g}% may."
                yield TableFinding(stage="rule", rule=name, severity="error", message=message)

    def _unused_excuses(self) -> Iterator[TableFinding]:
        places = Counter[str]()
        for entry in self._spec.accept:
            places[entry.rule] += 1
            if (entry.rule, places[entry.rule] - 1) not in self._used_excuses:
                what = f'{", ".join(entry.key)}, {entry.rule}, "{entry.value or ""}"'
                yield self._warning(
                    "rule", "accept", f"The accepted exception ({what}) matches no finding."
                )

    def _warning(self, stage: str, rule: str, message: str) -> TableFinding:
        severity = "error" if self._run.checker.strict else "warning"
        return TableFinding(stage=stage, rule=rule, severity=severity, message=message)

    def _refuse_if_idle(
        self, counts: dict[str, RuleCounts], detection: DetectionSummary | None
    ) -> None:
        """A run never passes having checked nothing."""
        run, bindings = self._run, self._run.reader.bindings
        busy = (rule for rule in self._rules if counts[rule.name].passed + counts[rule.name].failed)
        for rule in busy:
            own = bindings.get(rule.column or "")
            # Any cell is text, and a guessed type fits by construction.
            trivial = own and rule.stage == "read" and (own.guessed or own.reading.type == "text")
            if (own or not rule.column) and not (trivial and not counts[rule.name].errors):
                return
        if (
            self._rows
            and not (detection and detection.scored)
            and not any(one["error"] for one in self._flaws.values())
        ):
            needed = run.scorer.model.columns if run.scorer else {}
            expected = (
                listing({**run.plan.ruleset.columns, **needed}, most=40)
                or "columns of measurements"
            )
            whys = [
                f"Not scored: {why}." for why in (detection.why_not_scored if detection else ())
            ]
            told = [*run.reader.notes, *((run.scorer.model.notes if run.scorer else ()) or whys)]
            notes = "".join(f"\n{note}" for note in told)
            raise TundishError(
                f"{run.source.name}: no rule or detector could judge any row.{notes}\n"
                f"Headers found: {listing(flat_names(run.source.headers), most=40)}.\n"
                f"Expected: {expected}."
            )
