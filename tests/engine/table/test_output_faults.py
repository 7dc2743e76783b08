"""What a whole run leaves behind when something goes wrong under it."""

import json
import subprocess
import sys

import pytest

# The run stops after its first rows are written, and goes on when it is given a line.
PAUSING = """
from tundish.plugins.formats.copying import LineCopier
write = LineCopier.write
def pausing(*arguments):
    write(*arguments)
    LineCopier.write = write
    print("writing", flush=True)
    input()
LineCopier.write = pausing
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def check(write, out, cli):
    """The arguments of a run, aimed at a folder that holds yesterday's files."""
    rules = write("rules.yaml", "tundish: 1\ncolumns:\n  kg: {type: number, min: 0}\n")
    options = ["--rules", str(rules), "--out", str(out)]
    assert cli("check", write("old.csv", "kg\n7\n"), *options).code == 0
    return ["check", str(write("new.csv", "kg\n" + "1.5\n" * 10_000)), *options]


def start(prelude, arguments):
    script = f"{prelude}\nfrom tundish.cli import main\nmain()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-B", "-c", script, *arguments], text=True, **pipes)


def test_a_kill_in_mid_write_leaves_no_summary_and_the_next_run_clears_up(check, out, cli):
    with start(PAUSING, check) as run:
        assert run.stdout.readline() == "writing\n"
        run.kill()
    assert (out / "passed.csv").read_text() == "kg\n7\n"
    assert not (out / "summary.json").exists()
    assert cli(*check).code == 0
    assert not list(out.glob(".*"))


def test_the_second_of_two_runs_at_one_folder_is_refused(check, out, cli):
    with start(PAUSING, check) as first:
        assert first.stdout.readline() == "writing\n"
        second = cli(*check)
        first.communicate("\n")
    assert (first.returncode, second.code, "Another run" in second.err) == (0, 2, True)
    assert json.loads((out / "summary.json").read_text())["passed"] == 10_000


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_named_and_leaves_no_part_of_a_table(check, out):
    with start(SMALL_DISK, check) as run:
        _, said = run.communicate()
    assert (run.returncode, said) == (2, f"Could not write to {out}: File too large.\n")
    assert (out / "passed.csv").read_text() == "kg\n7\n"
    assert not [*out.glob(".*"), *out.glob("summary.json")]


def test_the_input_is_never_overwritten(check, out, cli):
    ran = cli("check", out / "passed.csv", *check[2:])
    assert (ran.code, "is an input" in ran.err) == (2, True)
    assert (out / "passed.csv").read_text() == "kg\n7\n"
