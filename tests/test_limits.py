"""Input past a stated limit is refused under a cap on memory and processor time."""

import subprocess
import sys
import zipfile

import pytest

resource = pytest.importorskip("resource")

TABLE = "a,code\n1," + "a" * 100_000 + "\n"
RULES = "tundish: 1\ncolumns: {a: number}\n"
ALIASES = "x0: &x0 [a, a, a, a, a, a, a, a]\n" + "".join(
    f"x{n}: &x{n} [{', '.join([f'*x{n - 1}'] * 8)}]\n" for n in range(1, 20)
)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def capped(*arguments):
    call = [sys.executable, "-m", "tundish", "check", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, text=True, preexec_fn=cap)


def zip_that_claims(path, size, *names):
    """Only the directory says how large the members are, and it is all that may be read."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
            archive.getinfo(name).file_size = size
    return path


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (RULES + f"rules: [{{check: {'not ' * 2000}a > 1}}]", "nested more than 100"),
        (ALIASES, "counting aliases"),
        ("tundish: 1\nextends: rules.yaml", "leads back to itself"),
    ],
    ids=["expression", "aliases", "extends"],
)
def test_rulesets(write, rules, words):
    done = capped(write("table.csv", TABLE), "--rules", write("rules.yaml", rules))
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_no_pattern_runs_long(write):
    rules = write("rules.yaml", "tundish: 1\ncolumns: {code: {pattern: '(a+)+(a|aa)*b'}}")
    assert "code.pattern: 1 error" in capped(write("table.csv", TABLE), "--rules", rules).stdout


def test_columns(write):
    header = ",".join(f"c{n}" for n in range(100_000))
    done = capped(write("table.csv", f"{header}\n{'1,' * 99_999}1\n"))
    assert (done.returncode, "limit is 20,000" in done.stderr) == (2, True), done.stderr


def test_an_unpacked_workbook(tmp_path):
    parts = ("xl/workbook.xml", "xl/worksheets/sheet1.xml")
    done = capped(zip_that_claims(tmp_path / "book.xlsx", 2_000_000_000, *parts))
    assert (done.returncode, "limit" in done.stderr) == (2, True), done.stderr


def test_an_unpacked_model(write, tmp_path):
    model = zip_that_claims(tmp_path / "model", 2_000_000_000, "manifest.json", "0.npy")
    done = capped(write("table.csv", TABLE), "--model", model)
    assert (done.returncode, "unpack" in done.stderr) == (2, True), done.stderr
