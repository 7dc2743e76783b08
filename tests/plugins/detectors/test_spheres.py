import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from tests.benchmarks.processes import FAULT_STARTS, SHAPES, mixture, plant_run, shape, two_modes
from tundish import TundishError
from tundish.detection.fitting import fit_model
from tundish.detection.spec import Detection
from tundish.plugins.detectors.spheres.limits import blocked_folds, control_limit

NAMES = ["svdd", "dpc_svdd", "dm_svdd"]
VARIANTS = [
    *NAMES,
    {"dpc_svdd": {"components": "kept"}},
    {"dm_svdd": {"map": "euclidean"}},
    {"dm_svdd": {"map": "pca"}},
]


def table(rows):
    return rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).add_prefix("x")


def fitted(rows, choice):
    return fit_model(table(rows), Detection(detectors=[choice]), for_new_rows=True)


def judged(model, rows, trained=False):
    return model.judge(table(rows), trained=trained).scores


def state(model):
    [trained] = model.groups[""].trained.values()
    return trained.state


def cloud(rows, columns=4, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


@pytest.mark.parametrize("name", ["svdd", "dpc_svdd"])
def test_tennessee_eastman_faults_are_caught_with_few_false_alarms(shared, name):
    model = fitted(plant_run(shared), name)
    assert judged(model, plant_run(shared, 0)).flagged.mean() <= 0.025
    for fault, least in {1: 0.98, 4: 0.98, 5: 0.98, 11: 0.7}.items():
        assert judged(model, plant_run(shared, fault)[FAULT_STARTS:]).flagged.mean() >= least


def test_faults_between_two_modes_are_found():
    training, rows, faulty = two_modes(0)
    assert roc_auc_score(faulty, judged(fitted(training, "dpc_svdd"), rows).score) >= 0.99


@pytest.mark.parametrize("modes", [1, 2, 3])
def test_the_number_of_modes_is_found(modes):
    states = [state(fitted(mixture(seed, modes), "dpc_svdd")) for seed in range(10)]
    assert sum(len(each["descriptions"]) == modes for each in states) >= 9


def test_the_steps_of_a_coarse_gauge_are_not_modes():
    rows = cloud(600, 2).round() / 2
    assert len(state(fitted(rows, "dpc_svdd"))["descriptions"]) == 1
    rows[::3] += 6
    assert len(state(fitted(rows, "dpc_svdd"))["descriptions"]) == 2


@pytest.mark.parametrize("name", SHAPES)
def test_the_whole_detector_finds_the_usual_shapes(shared, name):
    points, truth = shape(shared, name)
    labels = state(fitted(points, {"dpc_svdd": {"clusters": int(truth.max()) + 1}}))["labels"]
    assert adjusted_rand_score(truth, labels) >= 0.95


def test_the_number_of_modes_can_be_set_but_not_beyond_the_rows():
    assert len(state(fitted(cloud(200), {"dpc_svdd": {"clusters": 2}}))["descriptions"]) == 2
    with pytest.raises(TundishError, match="do not form 9 clusters"):
        fitted(cloud(20), {"dpc_svdd": {"clusters": 9}})


@pytest.mark.parametrize("rows", [30, 500])
@pytest.mark.parametrize("choice", VARIANTS, ids=str)
def test_one_wild_cell_in_the_training_table_ranks_first_and_spoils_nothing(choice, rows):
    values = cloud(rows)
    values[7, 2] = 50
    model = fitted(values, choice)
    scores = judged(model, values, trained=True)
    assert scores.score.idxmax() == 7
    assert scores.flagged[7] == 1
    assert judged(model, values[7:8]).flagged[0] == 1


@pytest.mark.parametrize("choice", VARIANTS, ids=str)
def test_the_farther_a_row_the_higher_its_score(choice):
    scores = judged(fitted(cloud(200), choice), np.logspace(1, 9, 17)[:, None] * [1, 2, -1, 3])
    assert (np.diff(scores.score) > 0).all()
    assert scores.flagged.all()


@pytest.mark.parametrize("name", NAMES)
def test_a_score_does_not_depend_on_the_other_rows(name):
    model, rows = fitted(cloud(100), name), cloud(60, seed=1) * np.logspace(0, 5, 60)[:, None]
    assert judged(model, rows[:1]).score[0] == pytest.approx(judged(model, rows).score[0])


@pytest.mark.parametrize(("rows", "rate"), [(1000, 0.01), (1000, 0.1), (8000, 0.01)])
@pytest.mark.parametrize("name", ["svdd", "dpc_svdd"])
def test_the_false_alarm_rate_holds_on_a_skewed_process(name, rows, rate):
    values = np.random.default_rng(0).gamma(2, size=(rows + 10_000, 5))
    model = fitted(values[:rows], {name: {"false_alarms": rate}})
    assert rate / 2 < judged(model, values[rows:]).flagged.mean() < rate * 1.7


@pytest.mark.parametrize("rows", [40, 150, 600, 5000])
def test_the_limit_is_exceeded_as_often_as_asked(rows):
    draws = np.random.default_rng(0).exponential(size=(400, rows))
    assert np.mean([np.exp(-control_limit(each, 0.01)) for each in draws]) == pytest.approx(
        0.01, rel=0.2
    )


def test_folds_are_runs_of_consecutive_rows():
    assert blocked_folds(10).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert np.count_nonzero(np.diff(blocked_folds(3000))) == 14


@pytest.mark.parametrize("name", NAMES)
def test_a_constant_process_alarms_only_when_it_moves(name):
    model = fitted(np.full((50, 1), 7.0), name)
    assert judged(model, np.array([[7.0], [900.0]])).flagged.tolist() == [0, 1]


@pytest.mark.parametrize("rows", [10, 120])
@pytest.mark.parametrize("choice", VARIANTS, ids=str)
def test_constant_collinear_and_blank_columns_give_finite_scores(choice, rows):
    values = cloud(rows, 14)
    values[:, 1], values[:, 2], values[::3, 3] = 5, 2 * values[:, 0], np.nan
    model = fitted(values, choice)
    assert np.isfinite(judged(model, values, trained=True).score).all()
    assert np.isfinite(judged(model, values).score).all()


def test_the_diffusion_map_sees_categories():
    rows = table(cloud(200, 2))
    rows["die"] = pd.array(np.where(np.arange(200) % 2, "A", "B"), dtype="str")
    rows.loc[rows.die == "A", "x0"] += 9
    new = pd.DataFrame({"x0": 9.0, "x1": 0.0, "die": pd.array(["A", "B", "C"], dtype="str")})
    assert judged(fitted(rows, "dm_svdd"), new).flagged.tolist() == [0, 1, 1]


def alloys(rows, seed=0):
    """Five parts that add up to 100."""
    return np.random.default_rng(seed).dirichlet([200, 40, 30, 20, 20], rows) * 100


@pytest.mark.parametrize("gapped_training", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_a_blank_among_tightly_bound_columns_is_no_alarm(name, gapped_training):
    past, new = alloys(400), alloys(1000, seed=1)
    for rows in (past, new) if gapped_training else (new,):
        rows[np.random.default_rng(0).random(rows.shape) < 0.2] = np.nan
    model = fitted(past, name)
    assert judged(model, new).flagged.mean() < 0.03
    assert judged(model, alloys(1000, seed=2)).flagged.mean() < 0.04


def test_a_blank_in_the_column_that_parts_two_modes_is_no_alarm():
    past, new = cloud(300, 2), cloud(200, 2, seed=1)
    past[::2, 0] += 15
    new = np.c_[np.full(200, np.nan), new]
    model = fitted(np.c_[past, cloud(300, 1, seed=2)], "dpc_svdd")
    assert judged(model, new).flagged.mean() < 0.03


@pytest.mark.parametrize("name", NAMES)
def test_the_reason_names_the_cell_that_breaks_a_correlation(name):
    past = cloud(400)
    past[:, 3] = past[:, 0] + past[:, 1] + 0.05 * past[:, 3]
    findings = fitted(past, name).judge(table([[0.2, 0.3, 1.9, 1.6]]), trained=False).findings
    assert findings.column.tolist() == ["x3"]
    assert float(findings.expected[0].removeprefix("about ")) == pytest.approx(0.5, abs=0.02)


def test_a_wild_cell_is_explained_by_the_mode_of_the_other_cells():
    past = cloud(300)
    past[::3] = 3 * past[::3] + 20
    findings = fitted(past, "dpc_svdd").judge(table([[0.1, 0, 0, 900]]), trained=False).findings
    assert findings.column.tolist() == ["x3"]
