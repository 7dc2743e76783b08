import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_engine_and_the_plugins_keep_apart(tmp_path):
    # import-linter follows one folder to a package, so it gets the two merged, as in a wheel.
    for part in ("engine", "plugins"):
        shutil.copytree(ROOT / part / "tundish", tmp_path / "tundish", dirs_exist_ok=True)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    script = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports())"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert "2 kept, 0 broken" in done.stdout, done.stdout + done.stderr
