"""Installs Tundish into one clean environment, outside the checkout, and uses it there."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "docs/examples"
SOURCES = ["engine", "plugins", "rulesets", "pyproject.toml", "README.md", "LICENSE"]
CHECK = ["check", "castings.csv", "--rules", "squeeze-casting", "--json"]
VOTE = """
tundish: 1
detect:
  detectors: [mahalanobis, boxplot]
  combiner: {seconded: {backing: 0.3}}
"""


class Site:
    """A folder with a copy of the sources and a virtual environment."""

    def __init__(self, folder):
        self.folder, self.source = folder, folder / "source"
        self.source.mkdir()
        for name in SOURCES:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, self.source / name)
        shutil.copy(EXAMPLES / "castings.csv", folder)
        self.uv("venv", "--python", sys.executable)

    def run(self, *command, expect=0):
        hidden = ("PYTHONPATH", "VIRTUAL_ENV", "GIT_DIR", "GIT_INDEX_FILE")
        env = {name: value for name, value in os.environ.items() if name not in hidden}
        # Like pip, uv should trust the system's certificates, as a company's proxy requires.
        env = {"PATH": os.defpath, "UV_SYSTEM_CERTS": "1"} | env
        ran = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        assert ran.returncode == expect, ran.stdout + ran.stderr
        return ran

    def uv(self, *arguments):
        return self.run(sys.executable, "-m", "uv", *arguments)

    def install(self, *what):
        pinned = ["--constraints", ROOT / "constraints.txt"]
        return self.uv("pip", "install", "--python", ".venv", *pinned, *what)

    def tundish(self, *arguments, expect=0):
        return self.run(self.folder / ".venv/bin/tundish", *arguments, expect=expect)

    def python(self, *arguments):
        return self.run(self.folder / ".venv/bin/python", *arguments)

    def assert_checks_the_castings(self):
        summary = json.loads(self.tundish(*CHECK, expect=1).stdout)
        assert summary["rows"] == len(pd.read_csv(EXAMPLES / "castings.csv"))
        assert 0 < summary["rejected"] < summary["passed"]
        assert summary["detection"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.uv("build", "--wheel", "--out-dir", "dist", site.source)
    site.install(*site.folder.glob("dist/*.whl"))
    yield site
    shutil.rmtree(site.folder)


def test_the_wheel_checks_a_table_with_a_bundled_ruleset(site):
    home = site.python("-c", "import tundish; print(*tundish.__path__)").stdout.split()
    assert all(Path(path).is_relative_to(site.folder / ".venv") for path in home)
    site.assert_checks_the_castings()
    assert "tundish[dask]" in site.tundish(*CHECK, "--engine", "dask", expect=2).stderr


def test_the_example_package_is_listed_votes_saves_and_loads(site):
    package = shutil.copytree(EXAMPLES / "tundish-mahalanobis", site.folder / "example")
    site.install(package, "pytest")
    site.python("-m", "pytest", package)
    listed = site.tundish("list").stdout
    assert "mahalanobis" in listed
    assert "seconded" in listed

    (site.folder / "vote.yaml").write_text(VOTE)
    parts = pd.read_csv(EXAMPLES / "good_parts.csv")[:20]
    parts.loc[4, "runout_um"] *= 10
    parts.to_csv(site.folder / "new.csv", index=False)
    site.tundish("fit", EXAMPLES / "good_parts.csv", "--rules", "vote.yaml", "--out", "model")
    ran = site.tundish("check", "new.csv", "--model", "model", "--out", "out", "--json")
    assert json.loads(ran.stdout)["versions"]["tundish-mahalanobis"] == "1.0"
    scores = pd.read_csv(site.folder / "out/scores.csv")
    assert list(scores["row"][scores["flagged"] == 1]) == [5]
    assert scores["mahalanobis"].idxmax() == 4


def test_a_package_that_fails_on_import_affects_only_the_runs_that_ask_for_it(site):
    package = shutil.copytree(EXAMPLES / "tundish-mahalanobis", site.folder / "broken")
    (package / "tundish_mahalanobis/detector.py").write_text("import a_library_that_is_absent\n")
    site.install("--reinstall-package", "tundish-mahalanobis", package)
    site.tundish("check", "castings.csv", "--rules", "alloys", "--json", expect=1)
    ran = site.tundish("fit", "castings.csv", "--detector", "mahalanobis", "--out", "m", expect=2)
    assert "tundish_mahalanobis failed to load" in ran.stderr
    assert "a_library_that_is_absent" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_a_git_url_gives_the_same(site, program):
    git = [program("git"), "-C", site.source, "-c", "user.name=test", "-c", "user.email="]
    site.run(*git, "init")
    site.run(*git, "add", "--", ".", ":!*__pycache__*")
    site.run(*git, "commit", "--no-gpg-sign", "-m", "The working tree")
    installed = site.install("--reinstall-package", "tundish", f"git+{site.source.as_uri()}")
    assert "git+file://" in installed.stderr
    site.assert_checks_the_castings()
