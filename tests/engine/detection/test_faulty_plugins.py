import numpy as np
import pytest

from tests.engine.detection.tables import castings, fitted, flagged, judged
from tundish import Combiner, Detector, TableDetector, TundishError
from tundish.detection.model_file import save_model


class Reach(Detector):
    name = "reach"

    def fit(self, rows, seed):
        return {"top": rows.max(axis=0)}

    def score(self, state, rows):
        return (rows - state["top"]).max(axis=1)


def test_the_engine_holds_rows_out_for_a_detector_that_would_hide_its_own_outlier(install):
    install(Reach)
    table = castings()
    table.loc[8, "temp"] = 7000
    assert judged(table, detectors=["reach"]).findings["column"].to_dict() == {8: "temp"}


@pytest.mark.parametrize(
    ("method", "fault", "cause"),
    [
        ("fit", lambda *_: 1 / 0, "ZeroDivisionError"),
        ("fit", lambda *_: exit(1), "SystemExit"),
        ("fit", lambda *_: None, "returned a NoneType"),
        ("score", lambda _, state, rows: rows, r"shape \(60, 3\) for 60 rows"),
        ("score", lambda *_: 0.5, r"shape \(\) for 60 rows"),
        ("score", lambda _, state, rows: rows[:, 0] * np.nan, "NaN"),
        ("score", lambda _, state, rows: ["high"] * len(rows), "ValueError"),
        ("limit", lambda *_: np.nan, "its limit is nan"),
    ],
)
def test_a_detector_that_misbehaves_stops_the_run_in_its_own_name(install, method, fault, cause):
    install(type("Faulty", (Reach,), {method: fault, "__module__": __name__}))
    with pytest.raises(TundishError, match=f'The detector "reach" could not .*{cause}'):
        judged(castings(), detectors=["boxplot", "reach"])


def test_a_combiner_that_misbehaves_is_named(install):
    class Lazy(Combiner):
        name = "lazy"

        def combine(self, scores, detectors):
            return scores

    install(Lazy)
    with pytest.raises(TundishError, match='The combiner "lazy" could not'):
        judged(castings(), detectors=["boxplot"], combiner="lazy")


def test_a_detector_cannot_spoil_the_rows_for_the_next(install):
    class Vandal(TableDetector):
        name = "vandal"

        def fit(self, rows, seed):
            rows.numbers[:] = 0
            return {}

        def score(self, state, rows):
            return np.zeros(len(rows))

    install(Vandal)
    table = castings()
    table.loc[8, "temp"] = 7000
    assert flagged(judged(table, detectors=["vandal", "boxplot"])) == [8]


def test_a_state_that_would_need_pickle_is_not_saved(install, tmp_path):
    class Clingy(Reach):
        def fit(self, rows, seed):
            return super().fit(rows, seed) | {"helper": object()}

    install(Clingy)
    model = fitted(castings(), detectors=["reach"])
    with pytest.raises(TundishError, match="not JSON or a numeric array"):
        save_model(model, tmp_path / "model", ruleset=None, conventions={})
