"""The contracts of detectors and combiners."""

from typing import Any

import numpy as np

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import BLANK, UNSEEN, BaseDetector, Features, Matrix, TableDetector
from tundish.detection.group import Group
from tundish.testing.promises import (
    SEED,
    Trial,
    called,
    reloaded,
    repeated,
    require,
    require_finite,
    require_independent_rows,
    same,
)
from tundish.testing.samples import measurements

_ROWS, _PLANTED = 200, 17


def check_detector(detector: BaseDetector[Any], trial: Trial) -> None:
    training, new = measurements(_ROWS, 0), measurements(30, 1)
    new[-5:, 1] += 20
    taught: Any = training
    rows: Any = new
    if isinstance(detector, TableDetector):
        taught, rows = _features(training), _features(new)
        taught.numbers[3, 0] = rows.numbers[3, 0] = np.nan
        rows.categories[:2, 0] = BLANK, UNSEEN
    state = called("fit", detector.fit, taught, SEED)
    require(isinstance(state, dict), "`fit` must return a dict")
    saved = reloaded(state, trial.folder)
    scores = repeated("score", detector.score, state, rows)
    require_finite("score", scores, (len(rows),))
    again = detector.score(called("fit", detector.fit, taught, SEED), rows)
    require(same(scores, again), "`fit` must learn the same from the same rows and seed")
    require_independent_rows("score", lambda at: detector.score(state, rows[at]), len(rows))
    reopened = type(detector).model_validate(detector.model_dump(by_alias=True))
    require(same(scores, reopened.score(saved, rows)), "it must score the same after saving")
    if isinstance(detector, TableDetector):
        reasons = detector.explain(state, rows[-5:], trained=False)
        require(reasons is None or len(reasons) == 5, "`explain` must give a list for each row")
    _check_planted_cell(detector, training)


def _check_planted_cell(detector: BaseDetector[Any], numbers: Matrix) -> None:
    rows = _features(numbers)
    rows.numbers[_PLANTED, 2] = 50
    group = Group.fit(rows, np.arange(_ROWS), {detector.name: detector}, SEED)
    flagged = group.held_out()[:, 0] > 1
    require(flagged[_PLANTED], "it must flag a cell 50 deviations out in its own training table")
    require(flagged.mean() < 0.5, "it must not flag most of a sound table")


def _features(numbers: Matrix) -> Features:
    dies = (np.arange(len(numbers), dtype=np.int32) % 2)[:, None]
    return Features(numbers.copy(), dies, ("a", "b", "c", "d"), ("die",), (("D1", "D2"),))


def check_combiner(combiner: Combiner, trial: Trial) -> None:
    detectors = ["lof", "iforest", "boxplot"]
    objection = combiner.objection(detectors)
    require(objection is None, f"its options must suit lof, iforest and boxplot: {objection}")
    scores = np.random.default_rng(SEED).uniform(-0.5, 2, (60, 3))
    scores[:2] = [[0], [5]]
    combined = repeated("combine", combiner.combine, scores, detectors)
    require_finite("combine", combined, (len(scores),))
    require_independent_rows("combine", lambda at: combiner.combine(scores[at], detectors), 60)
    require(combined[0] <= 1, "a row that every detector finds typical must not score above 1")
    require(combined[1] > 1, "a row far beyond every detector's limit must score above 1")
