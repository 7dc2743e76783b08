import numpy as np
import pandas as pd
import pytest

from tests.engine.detection.tables import castings, fitted, flagged, summary
from tundish.detection.model_file import load_model, save_model


def dated(temp_by_day):
    """A shuffled history of 40 rows a day."""
    days = np.arange(40 * len(temp_by_day)) // 40
    table = castings(len(days)).drop(columns="die")
    table["temp"] = np.random.default_rng(0).normal(np.array(temp_by_day)[days], 1).round(1)
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")
    return table.sample(frac=1, random_state=0, ignore_index=True)


HISTORY = dated([700] * 6 + [730] * 6)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("drift") / "model"
    save_model(fitted(HISTORY, for_new_rows=True), path, ruleset=None, conventions={})
    return load_model(path).model


def test_the_next_move_of_a_drifting_column_is_reported_but_flags_no_row(model):
    result = summary(model, dated([780]))
    assert model.drifting == result.shifted == ["temp"]
    assert (result.flagged, result.drifted) == (0, 40)
    assert result.refit_due


def test_drift_hides_neither_a_gross_value_nor_an_error_in_a_steady_column(model):
    batch = dated([780])
    batch.loc[1, "temp"], batch.loc[2, "temp"], batch.loc[3, "strength"] = 0, 7800, 2000
    findings = model.judge(batch, trained=False).findings
    assert findings["column"].to_dict() == {1: "temp", 2: "temp", 3: "strength"}


@pytest.mark.parametrize(
    ("history", "options"),
    [
        (dated([700] * 12), {}),
        (HISTORY.drop(columns="day"), {}),
        (HISTORY, {"allow_drift": False}),
        (HISTORY, {"detectors": ["lof"]}),
    ],
    ids=["steady", "undated", "switched off", "listed detectors"],
)
def test_otherwise_no_room_is_left(history, options):
    model = fitted(history, for_new_rows=True, **options)
    assert len(flagged(model.judge(dated([780]), trained=False))) == 40
