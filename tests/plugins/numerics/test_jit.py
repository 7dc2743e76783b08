import os
import pty
import subprocess
import sys

SCRIPT = """
from tundish.plugins.numerics.jit import kernel
double = kernel()(lambda x: 2 * x)
assert double(2) == 4 and double(0.5) == 1
"""


def told_at_a_terminal(script):
    reader, terminal = pty.openpty()
    subprocess.run([sys.executable, script], stderr=terminal, check=True)
    os.write(terminal, b".")
    told = os.read(reader, 1000).decode()
    os.close(reader), os.close(terminal)
    return told


def test_only_the_first_run_says_that_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (script := tmp_path / "script.py").write_text(SCRIPT)
    assert told_at_a_terminal(script).count("Later runs skip this") == 1
    assert "Compiling" not in told_at_a_terminal(script)


def test_a_log_is_spared_the_notice_and_a_loop_runs_without_a_cache():
    # numba has nowhere to cache a function that comes from no file.
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    assert not done.stderr
