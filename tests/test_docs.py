"""Runs every example in the manual, from a copy of docs/examples, in page order."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tundish
from tests.reference import PAGE, reference

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```(\w+)(?: title=\"([^\n]+)\")?\n(.*?)^\1```", re.M | re.S)


def shows(expected, output):
    """Whether the output is what the page shows, in which `...` stands for any lines."""
    lines = (line.rstrip() for line in expected.strip().splitlines())
    pattern = "".join(
        r"(.*\n)*" if one.strip() == "..." else re.escape(f"{one}\n") for one in lines
    )
    return re.fullmatch(
        pattern, "".join(f"{one.rstrip()}\n" for one in output.strip().splitlines())
    )


def run(command, cli):
    words = shlex.split(command, comments=True)
    if words[0] == "tundish" and not re.search(r"[|<>;&*$]", re.sub(r"\".*?\"|'.*?'", "", command)):
        ran = cli(*words[1:])
        return ran.code, ran.out + ran.err
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.getenv('PATH', os.defpath)}"
    }
    done = subprocess.run(command, shell=True, capture_output=True, text=True, env=env, check=False)
    return done.returncode, done.stdout + done.stderr


def run_console(block, cli):
    for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
        command, _, expected = step.partition("\n")
        if re.search(r"^(cat|head) |(^|\| )tundish ", command):
            code, output = run(command, cli)
            assert code in (0, 1), f"{command}\n{output}"
            assert not expected.strip() or shows(expected, output), f"{command}\n{output}"


@pytest.fixture(autouse=True)
def forget_added_plugins():
    registry = tundish.installed()
    before = set(registry.of())
    yield
    for plugin in set(registry.of()) - before:
        registry.remove(plugin)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_examples_work_as_shown(page, cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/examples", tmp_path / "examples"))
    names = {}
    for indent, language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        block = re.sub(f"(?m)^{indent}", "", text)
        if language == "console":
            capsys.readouterr()
            run_console(block, cli)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "yaml" and block.startswith("tundish: 1"):
            # A block with a title is saved under it, for the commands that follow.
            path = Path(title or "shown.yaml")
            path.write_text(block, encoding="utf-8")
            assert tundish.load_ruleset(path).name


def test_only_dots_stand_for_other_lines():
    assert shows("a\n...\nd", "a\nb\nc\nd\n")
    assert not shows("a\nd", "a\nb\nd\n")


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python -m tests.reference`."
