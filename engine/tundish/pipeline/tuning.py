"""Sets detectors' options: a false-alarm rate, and a search among labelled rows.

A detector offers an option to the search with `Field(json_schema_extra={"search": [low, high]})`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.detector import BaseDetector, Scores
from tundish.contracts.format import Mask
from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.evaluation.metrics import measure
from tundish.progress import track
from tundish.results.tuning import Tuning

Options = dict[str, dict[str, Any]]
"""By the name that each detector goes by."""

FOLDS = 3
TRIALS = 20
_RATE, _USUAL_RATE = "false_alarms", 0.01
_SEARCHED_ROWS = 1200


def with_false_alarms(detection: Detection, rate: float) -> Detection:
    """A lone detector that can calibrate its own limit does so. Otherwise the engine does."""
    if not 0 < rate <= 0.5:
        raise TundishError(
            f"A false-alarm rate is a share above 0 and up to 0.5, such as 0.01, not {rate:g}."
        )
    [(name, first), *others] = detection.plugins()[0].items()
    if others or _RATE not in type(first).model_fields:
        return detection.model_copy(update={"share": rate})
    return _with_options(detection, {name: {_RATE: rate}}).model_copy(update={"share": None})


def false_alarms_of(detection: Detection) -> float:
    """The rate that a detection was fitted for, or else the usual one."""
    rates = [getattr(one, _RATE, _USUAL_RATE) for one in detection.plugins()[0].values()]
    return detection.share or float(min(rates))


def obstacle_to_tuning(faulty: Mask, detection: Detection) -> str | None:
    """Each fold needs a fault, and a model's worth of rows must survive two rounds of folds."""
    normal = FOLDS * detection.min_rows
    if np.sum(faulty) >= FOLDS and np.sum(~faulty) >= normal:
        return None
    return f"Nothing was tuned or tested, which takes {FOLDS} faulty and {normal} normal rows."


def tune(
    frame: pd.DataFrame,
    faulty: Mask,
    detection: Detection,
    *,
    trials: int,
    seed: int,
    units: Mapping[str, str],
) -> tuple[Detection, Tuning]:
    """Choose options by Monte-Carlo search, and test that search on rows kept from it.

    Each third of the rows is judged with the options that won a cross-validated search among
    the other two. The options returned are those that did best over all three searches.
    """
    luck = np.random.default_rng(seed)
    detectors = detection.plugins()[0]
    draws = [{name: _draw(one, luck) for name, one in detectors.items()} for _ in range(trials - 1)]
    candidates: list[Options] = [{}, *(draw for draw in draws if any(draw.values()))]

    def judge(options: Options, taught: Mask, tested: Mask) -> Scores:
        trial = _with_options(detection, options)
        model = fit_model(frame[taught & ~faulty], trial, seed=seed, units=units, for_new_rows=True)
        return np.asarray(model.judge(frame[tested], trained=False).scores["score"])

    merits, outcomes = np.zeros(len(candidates)), []
    for turn, held in enumerate(_folds(faulty, np.ones(len(frame), dtype=bool), luck), start=1):
        merit = np.zeros(1)
        if len(candidates) > 1:
            folds = list(_folds(faulty, _bounded(faulty, ~held, luck), luck))
            tried = track(candidates, f"Search {turn} of {FOLDS}", len(candidates))
            merit = np.array([_merit(judge, options, folds, faulty) for options in tried])
        merits += merit
        outcomes.append(_rates(judge(candidates[merit.argmax()], ~held, held), faulty[held]))
    best = candidates[merits.argmax()]
    tuning = Tuning(trials=len(candidates), options=best, folds=pd.DataFrame(outcomes))
    return _with_options(detection, best), tuning


def _draw(detector: BaseDetector[Any], luck: np.random.Generator) -> dict[str, float]:
    """A value for each option that the user left open, evenly over the orders of magnitude."""
    drawn = {}
    for name, option in type(detector).model_fields.items():
        extra: Any = option.json_schema_extra
        if isinstance(extra, dict) and "search" in extra and name not in detector.model_fields_set:
            drawn[name] = float(f"{np.exp(luck.uniform(*np.log(extra['search']))):.3g}")
    return drawn


def _with_options(detection: Detection, options: Options) -> Detection:
    if not options:
        return detection
    detectors, combiner = detection.plugins()
    choices = [
        {one.name: one.model_dump(by_alias=True, exclude_unset=True) | options.get(name, {})}
        for name, one in detectors.items()
    ]
    # The default combiner depends on how the detectors were listed, so it is now spelled out.
    stated = {combiner.name: combiner.model_dump(by_alias=True)}
    return detection.model_copy(update={"detectors": choices, "combiner": stated})


def _folds(faulty: Mask, among: Mask, luck: np.random.Generator) -> Iterator[Mask]:
    """Random parts of the rows `among`, each with its share of both classes."""
    fold = np.full(len(faulty), -1)
    for members in (among & faulty, among & ~faulty):
        fold[members] = luck.permutation(members.sum()) % FOLDS
    return (fold == number for number in range(FOLDS))


def _bounded(faulty: Mask, among: Mask, luck: np.random.Generator) -> Mask:
    kept = np.zeros_like(among)
    for members in (among & faulty, among & ~faulty):
        kept[luck.permutation(np.flatnonzero(members))[:_SEARCHED_ROWS]] = True
    return kept


def _merit(
    judge: Callable[[Options, Mask, Mask], Scores],
    options: Options,
    folds: list[Mask],
    faulty: Mask,
) -> float:
    """G-mean moves in steps when faults are few, so the ranking of the rows counts as well."""
    searched, scores = np.any(folds, axis=0), np.empty(len(faulty))
    for held in folds:
        scores[held] = judge(options, searched & ~held, held)
    rates = _rates(scores[searched], faulty[searched])
    return rates["G-mean"] + rates["AUC"]


def _rates(scores: Scores, faulty: Mask) -> dict[str, float]:
    found = measure(scores, faulty)
    specificity = 1 - float(np.mean(scores[~faulty] > 1))
    return {
        "accuracy": found["accuracy"],
        "recall": found["recall"],
        "precision": found["precision"],
        "specificity": specificity,
        "F-score": found["f1"],
        "G-mean": (found["recall"] * specificity) ** 0.5,
        "AUC": found["auc"],
    }
