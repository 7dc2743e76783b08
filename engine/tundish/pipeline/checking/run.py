"""Sets up a run over one table, and streams its blocks through rules and detectors."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from tundish.contracts.format import Part, Request, Source
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.rule import SurveyingRule
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.checking.checker import Checker, trusted_rows
from tundish.pipeline.checking.evidence import Evidence, gather, in_batches
from tundish.pipeline.checking.findings import findings_of
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.scoring import Scorer, training_sample
from tundish.pipeline.checking.sequence import Sequence as BlockSequence
from tundish.progress import track
from tundish.ruleset.assessing import informed, tally
from tundish.ruleset.ruleset import Ruleset
from tundish.table.applying import rules_for
from tundish.table.reader import Reader
from tundish.table.settling import settle
from tundish.threads import in_threads
from tundish.wording import did_you_mean, listing

if TYPE_CHECKING:
    from tundish.detection.model import Model

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`, in order, on threads or on a cluster."""

log = logging.getLogger(__name__)


class Run:
    """One table and one plan. Each call of `blocks` is another pass over the table."""

    def __init__(
        self,
        source: Source,
        plan: Plan,
        *,
        ignore: Iterable[str] = (),
        strict: bool = False,
        every_column: bool = False,
        conventions: Mapping[str, Any] | None = None,
        block_rows: int | None = None,
        spread: Spread = in_threads,
    ) -> None:
        """`every_column` types the undeclared columns too, for a caller that wants the values."""
        self.source, self.plan, self._spread = source, plan, spread
        self._block_rows = block_rows
        self.ignore = [ignore] if isinstance(ignore, str) else list(ignore)
        self._conventions = plan.saved.conventions if plan.saved else conventions or {}
        self._kept: list[CheckedBlock] | None = None
        spec = plan.ruleset.spec
        learns = plan.saved is None and spec.detect is not None
        self.reader = self._settle(plan.ruleset, every_column or learns)
        own = plan.model_ruleset or plan.ruleset
        self._rereads = own is not plan.ruleset
        self._model_reader = self._settle(own, False) if self._rereads else self.reader
        self.scorer = self._scorer(plan.saved.model, strict, trained=False) if plan.saved else None
        rules = rules_for(plan.ruleset, self.reader)
        self.checker = Checker(source.name, self.reader, rules, spec.key, strict)
        if any(isinstance(rule.check, SurveyingRule) for rule in rules):
            self.checker = replace(self.checker, rules=informed(rules, self._survey()))
        log.info("Reading %s with %s", source.name, self.reader.conventions)

    def blocks(self, description: str = "Checking") -> Iterator[CheckedBlock]:
        """Every block, judged by the rules, and scored if there is a model."""
        checked: Iterator[CheckedBlock]
        if self._kept is not None:
            checked, self._kept = iter(self._kept), None
        else:
            checked = map(BlockSequence(self.checker), self._spread(self.checker, self._parts()))
        if self.scorer:
            checked = self._spread(self.scorer, checked)
        if self.plan.saved and self.reader.doubts:
            checked = map(self._with_certain_values, checked)
        return track(checked, description, self.source.expected_parts(self._request()))

    def evidence(self, checked: CheckedBlock) -> Evidence | None:
        return gather(self.checker, self.scorer, checked)

    def findings(self, evidence: Iterable[Evidence | None]) -> Iterator[pa.Table]:
        """Word the evidence, many blocks at a time."""
        return in_threads(partial(findings_of, self.checker), in_batches(evidence))

    def training_rows(self, seed: int) -> pd.DataFrame:
        """A seeded sample of the rows that pass the rules, indexed by position."""
        from tundish.detection.fitting import SAMPLE_ROWS

        kept: list[CheckedBlock] = []

        def keeping() -> Iterator[CheckedBlock]:
            # A small table is not read twice.
            for checked in self.blocks("Reading"):
                kept.append(checked)
                if checked.start + checked.rows > SAMPLE_ROWS:
                    kept.clear()
                yield checked

        # A derived column only repeats its inputs, unless the ruleset asks for it by name.
        detection = self.plan.ruleset.spec.detect or Detection()
        asked = {*self.reader.bindings, *(detection.columns or ()), *detection.grouping}
        names = [name for name in self.reader.names if name in asked]
        sample = training_sample(keeping(), names, SAMPLE_ROWS, seed)
        self._kept = kept or None
        return sample

    def learn(self, detection: Detection, seed: int) -> None:
        """Fit the detectors to this table, so that the next pass scores it."""
        from tundish.detection.fitting import fit_model

        units = self.reader.vocabulary.units
        model = fit_model(
            self.training_rows(seed), self.fitted_to(detection), seed=seed, units=units
        )
        self.scorer = self._scorer(model, self.checker.strict, trained=True)

    def fitted_to(self, detection: Detection) -> Detection:
        """The detection in this table's terms: groups spelled out, and absent columns dropped."""
        names, known = self.reader.names, self.reader.vocabulary

        def present(wanted: Iterable[str]) -> list[str]:
            found = []
            for name in (member for one in wanted for member in known.groups.get(one, [one])):
                if name in names:
                    found.append(name)
                elif name not in known.types and name not in self.ignore:
                    found.append(self.reader.column(name, self.source))
            return found

        columns = None if detection.columns is None else present(detection.columns)
        changes = {key: present(getattr(detection, key)) for key in ("ignore", "categories")}
        if columns is None:
            changes["ignore"] += present(self.checker.key)
        elif not columns:
            # The table has none of those asked for, which must not come to mean "use them all".
            changes["ignore"] += names
        return detection.model_copy(
            update={**changes, "columns": columns or None, "by": present(detection.grouping)}
        )

    def _with_certain_values(self, checked: CheckedBlock) -> CheckedBlock:
        """A saved model knows the scale of its columns, so both readings cannot score alike."""
        self.checker.insist_on_values(checked, every_date=False)
        return checked

    def _settle(self, ruleset: Ruleset, every_column: bool) -> Reader:
        saved, named = self.plan.saved, {}
        if saved and ruleset is self.plan.model_ruleset:
            known = ruleset.vocabulary
            columns = saved.model.columns.items()
            named = {
                n: held for n, held in columns if n not in known.types and n not in known.derived
            }
        stated = self.plan.ruleset.spec.read.model_dump(
            include={"decimal", "date_order"}, exclude_none=True
        )
        return settle(
            self.source,
            ruleset,
            inherited={**self._conventions, **stated},
            ignore=self.ignore,
            named=named,
            every_column=every_column,
        )

    def _scorer(self, model: "Model", strict: bool, *, trained: bool) -> Scorer:
        reader = self._model_reader
        if missing := [name for name in model.columns if name not in reader.names]:
            hint = did_you_mean(missing[0], reader.unmatched)
            if set(missing) & set(reader.ignored):
                hint += " A model's columns cannot be ignored."
            raise TundishError(
                f"{self.source.name} lacks {listing(missing)}, which the model needs.{hint}"
            )
        rejects = strict or model.detection.severity == "error"
        return Scorer(model, reader, self._rereads, trained, rejects)

    def _request(self) -> Request:
        request, other = self.reader.request(self._block_rows), self._model_reader.request()
        columns = dict(other.columns) | dict(request.columns)
        # Text suits both readers where they disagree on a column's type.
        columns |= {at: "text" for at, held in other.columns.items() if columns[at] != held}
        return replace(request, columns=columns)

    def _parts(self) -> Iterator[Part]:
        return self.source.parts(self._request())

    def _survey(self) -> dict[str, Counter[str]]:
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for counts in track(
            self._spread(partial(_tallies, self.checker), self._parts()), "Surveying"
        ):
            for name, counted in counts.items():
                totals[name].update(counted)
        return totals


def _tallies(checker: Checker, part: Part) -> dict[str, Counter[str]]:
    block = part()
    scope, trusted = checker.reader.read(block), trusted_rows(block)
    surveying = (rule for rule in checker.rules if isinstance(rule.check, SurveyingRule))
    return {rule.name: tally(rule, scope, trusted) for rule in surveying}
