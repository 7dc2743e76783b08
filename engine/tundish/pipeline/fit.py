"""Learns what is usual from trusted history, and saves it as a model."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tundish.detection.fitting import fit_model
from tundish.detection.model_file import save_model
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.checking.run import Plan, Run
from tundish.registry import Choice
from tundish.results.fit import FitResult
from tundish.ruleset.loading import Rules
from tundish.table.outputs import Outputs


def fit(
    data: Any,
    rules: Rules | None = None,
    *,
    out: str | Path,
    detector: Choice | Sequence[Choice] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    seed: int = 0,
) -> FitResult:
    """Fit the ruleset's detectors, or the named ones, to the rows that pass its rules."""
    plan, out = Plan.of(rules), Path(out)
    detection = plan.ruleset.spec.detect or Detection()
    if detector:
        chosen = list(detector) if isinstance(detector, list | tuple) else [detector]
        detection = detection.model_copy(update={"detectors": chosen, "combiner": None})
    detection.plugins()
    with closing(plan.open(data, sheet, encoding)) as source:
        run = Run(source, plan, ignore=ignore, every_column=True)
        rows = run.training_rows(seed)
    units = run.reader.vocabulary.units
    model = fit_model(rows, run.fitted_to(detection), seed=seed, units=units, for_new_rows=True)
    if not model.groups:
        raise TundishError(f"{source.name}: nothing could be learned. {' '.join(model.notes)}")
    with Outputs(out.parent, [*source.paths, *plan.paths]) as outputs:
        save_model(
            model,
            outputs.path(out.name),
            ruleset=plan.ruleset.document or None,
            conventions=run.reader.conventions.model_dump(),
        )
    return FitResult(model, out, source.name, len(rows), [*run.reader.notes, *model.notes])
