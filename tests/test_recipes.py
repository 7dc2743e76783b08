"""Runs the shell job of docs/pipelines.md as it stands. test_docs.py runs the Python recipes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[1] / "docs"


@pytest.mark.parametrize(
    ("table", "code", "complaint"),
    [("castings.csv", 0, ""), ("twice.csv", 0, "Too many bad rows"), ("absent.csv", 2, "absent")],
)
def test_the_shell_job(tmp_path, table, code, complaint):
    job = re.search(r"### A shell job.*?```sh\n(.*?)```", (DOCS / "pipelines.md").read_text(), re.S)
    for name in ("castings.csv", "foundry.yaml"):
        shutil.copy(DOCS / "examples" / name, tmp_path)
    lines = (tmp_path / "castings.csv").read_bytes().splitlines(keepends=True)
    (tmp_path / "twice.csv").write_bytes(b"".join(lines + lines[1:]))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    ran = subprocess.run(
        ["sh", "-ec", job[1], "job", table],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == code
    assert complaint in ran.stderr if complaint else not ran.stderr
    assert "\x1b" not in ran.stdout
    assert (tmp_path / "ready.csv").exists() == (code == 0)
