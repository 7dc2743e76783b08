import pandas as pd
import pytest

from tundish import TundishError
from tundish.table.outputs import Outputs

OURS = ["summary.json", "passed.csv", "scores.csv"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def earlier(write):
    return [write(f"out/{name}", "old") for name in [*OURS, "notes.txt"]][-1].parent


def test_files_appear_together_and_replace_those_of_an_earlier_run(earlier):
    with Outputs(earlier, replaces=OURS) as out:
        out.path("summary.json").write_text("new")
        out.table("passed.csv", pd.DataFrame({"a": [1]}))
        assert not (earlier / "summary.json").exists()
        assert (earlier / "passed.csv").read_text() == "old"
    assert contents(earlier) == {"summary.json": "new", "passed.csv": "a\n1\n", "notes.txt": "old"}


def test_a_failed_run_leaves_no_new_file_and_no_summary(earlier):
    with pytest.raises(ZeroDivisionError), Outputs(earlier, replaces=OURS) as out:
        out.path("passed.csv").write_text(str(1 / 0))
    assert contents(earlier) == dict.fromkeys(["passed.csv", "scores.csv", "notes.txt"], "old")


def test_an_input_is_never_replaced_even_through_a_link(earlier, tmp_path):
    link = tmp_path / "link.csv"
    link.symlink_to(earlier / "passed.csv")
    with pytest.raises(TundishError, match="is an input"), Outputs(earlier, [link]) as out:
        out.path("passed.csv")
    assert set(contents(earlier).values()) == {"old"}


def test_runs_share_a_folder_only_under_different_names(tmp_path):
    with Outputs(tmp_path, replaces=OURS) as first:
        with pytest.raises(TundishError, match="Another run"), Outputs(tmp_path, replaces=OURS):
            pass
        with Outputs(tmp_path) as other:
            other.path("model.zip").write_text("other")
        first.path("passed.csv").write_text("first")
    assert contents(tmp_path) == {"model.zip": "other", "passed.csv": "first"}


def test_an_unknown_ending_lists_the_known_ones_and_leaves_no_folder(tmp_path):
    with pytest.raises(TundishError, match=r"\.csv, \.xlsx"), Outputs(tmp_path / "new") as out:
        out.table("table.docx", pd.DataFrame())
    assert not (tmp_path / "new").exists()
