"""Learns readable rules for why parts fail."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tundish.contracts.balancer import Balancer
from tundish.contracts.miner import Miner
from tundish.pipeline.loading import load
from tundish.pipeline.mining import trials
from tundish.pipeline.mining.describing import advice, describe, leaks
from tundish.pipeline.mining.labelled import Labelled
from tundish.pipeline.mining.learning import learn
from tundish.pipeline.mining.publishing import publish, ruleset_header
from tundish.pipeline.mining.resampling import create_balancer
from tundish.pipeline.mining.settings import Settings
from tundish.registry import Choice, installed
from tundish.results.mine import MineResult


def mine(
    data: Any,
    *,
    label: str,
    test: Any = None,
    failure: object | Sequence[object] = (),
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    max_conditions: int = 4,
    max_rules: int = 30,
    bins: str = "outcome",
    bin_count: int = 5,
    miner: Choice = "eclat",
    balancer: Choice | None = "none",
    r1: float | None = None,
    r2: float | None = None,
    clusters: int | None = None,
    neighbours: int | None = None,
    compare: bool = False,
    rules: Any = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Sequence[str] = (),
    seed: int = 0,
    out: str | Path | None = None,
) -> MineResult:
    """Find rules for each class of `label` in a table, given as a path or a DataFrame.

    `min_support` is a share of the rule's own class. `failure` names the classes to warn of;
    by default, all but the one that is spelled as a pass or, failing that, the largest. `test`
    is a second table to predict. `r1`, `r2`, `clusters` and `neighbours` go to the balancer.
    """
    settings = Settings.checked(
        min_support=min_support,
        min_confidence=min_confidence,
        max_conditions=max_conditions,
        max_rules=max_rules,
        bins=bins,
        bin_count=bin_count,
        seed=seed,
    )
    finder: Miner = installed().create("miner", miner)
    sizing = {"r1": r1, "r2": r2, "clusters": clusters, "neighbours": neighbours}
    rivals = trials.rivals(sizing) if compare else []
    unbalanced = balancer in (None, "none")
    chosen: Balancer | None = create_balancer(balancer, {} if unbalanced and compare else sizing)
    table = load(data, rules=rules, sheet=sheet, encoding=encoding, ignore=ignore)
    labelled = Labelled(table, label)
    tested = None if test is None else load(test, rules=rules, sheet=sheet, encoding=encoding)

    examples, failures = labelled.examples, labelled.failures(failure)
    base = learn(examples, failures, settings, chosen, finder)
    described, explained = describe(base, labelled, failures)
    result = MineResult(
        table.name,
        labelled.name,
        base.sizes,
        failures,
        described,
        explained,
        {**settings.model_dump(), "miner": finder.name, "balancer": trials.name_of(chosen)},
        advice="" if explained else advice(labelled.real, failures, settings, finder),
        warnings=leaks(labelled.real, failures, labelled.name),
        notes=[*labelled.notes, *base.notes],
    )
    held_out = None
    if tested is not None:
        frame = labelled.typed_alike(tested, base.columns(base.sizes))
        predicted = base.predict(frame)
        held_out = labelled.held_out(tested, frame)
        trial = trials.score(base, chosen, held_out, failures) if held_out else None
        result = replace(result, predictions=labelled.predictions(predicted), test=trial)
    if compare:
        comparison = trials.compare(examples, held_out, failures, settings, rivals, finder)
        result = replace(result, comparison=comparison)
    if out is None:
        return result
    used = base.columns(failures)
    header = ruleset_header(table, used, rules, Path(out), sheet=sheet, encoding=encoding)
    inputs = [*table.paths, *(tested.paths if tested else ())]
    return replace(result, files=publish(result, header, Path(out), inputs))
