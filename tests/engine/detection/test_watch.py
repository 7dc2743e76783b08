import pytest

from tests.engine.detection.tables import CLASSIC, castings, fitted, summary


@pytest.fixture(scope="module")
def model():
    return fitted(castings(1000), detectors=CLASSIC, by="die", for_new_rows=True)


def test_flags_in_one_column_make_one_event_whatever_the_block_size():
    table = castings()
    table.loc[[20, 21, 22, 150, 151, 280], "temp"] = 0
    model = fitted(table, detectors=["boxplot", "iforest"])
    whole = summary(model, table, trained=True)
    assert "temp is unusual in 6 rows, from row 21 to row 281." in str(whole)
    assert whole.detectors["boxplot"] == sum(whole.agreement.values()) == 6
    assert summary(model, table, trained=True, block=7) == whole


@pytest.mark.parametrize("rows", [1, 25, 2000])
def test_more_of_the_same_raises_no_warning(model, rows):
    result = summary(model, castings(rows, seed=3))
    assert (result.warnings, result.refit_due) == ([], None)


def test_a_batch_from_one_group_has_not_shifted(model):
    assert summary(model, castings(seed=3).query("die == 'B'")).shifted == []


def test_a_shift_too_small_to_flag_rows_gets_a_warning(model):
    batch = castings(seed=3)
    batch["temp"] += 6
    result = summary(model, batch, block=50)
    assert result.shifted == ["temp"]
    assert result.warnings[0].startswith("temp has shifted: ")
    assert result.flagged < 5


def test_a_change_in_the_mix_of_a_category_gets_a_warning():
    model = fitted(castings().assign(shift=["day", "day", "night"] * 100), detectors=["boxplot"])
    assert summary(model, castings(seed=3).assign(shift="night")).shifted == ["shift"]


def test_a_column_that_has_gone_blank_gets_a_warning(model):
    [warning] = summary(model, castings(seed=3).assign(strength=float("nan"))).warnings
    assert warning.startswith("strength has shifted: 100% of its cells are blank, against 0%")


def test_a_refit_is_due_once_many_rows_are_flagged(model):
    batch = castings(seed=3)
    batch["temp"] += 200
    assert "A refit is due: 100% of the rows are unusual" in str(summary(model, batch))


def test_an_unseen_group_gets_one_warning_and_no_scores(model):
    batch = castings(40, seed=3)
    batch.loc[[3, 30], "die"] = "Z"
    result = summary(model, batch, block=10)
    assert result.warnings == ["The model has not seen rows with die = Z, so 2 rows went unscored"]
    assert (result.scored, result.not_scored) == (38, 2)
