"""Timing helpers that every benchmark shares."""

import importlib.util
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"
TUNDISH = [sys.executable, "-m", "tundish"]

# A small parent starts the child, since a child's peak memory starts at its parent's.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Figure:
    """One line of the published table."""

    what: str
    ours: str
    peer: str = ""
    target: str = ""


def seconds(work, repeats=3):
    """The best wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command, repeats=3):
    """The best wall time of a whole process, and its peak memory in MB."""
    runs = []
    for _ in range(repeats):
        call = [sys.executable, "-S", "-c", _METER, *map(str, command)]
        done = subprocess.run(call, capture_output=True, text=True, check=True)
        wall, peak, code = done.stdout.split()
        if code not in ("0", "1") or "Traceback" in done.stderr:
            raise RuntimeError(f"{command} exited with {code}: {done.stderr[-2000:]}")
        runs.append((float(wall), float(peak)))
    return min(runs)


def in_turns(commands, out, rounds=7):
    """`process` for each command, taking turns so that the disk's moods hit them alike.

    Each starts with the folder `out` empty and nothing waiting to be written.
    """
    runs = []
    for _ in range(rounds):
        for command in commands:
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir()
            os.sync()
            runs.append(process(*command, repeats=1))
    return [min(runs[at :: len(commands)]) for at in range(len(commands))]


def race(what, ours, peer_name, peer, target=""):
    """Two times in seconds, side by side."""
    return Figure(what, f"{ours:.3g} s ({peer / ours:.1f}×)", f"{peer_name} {peer:.3g} s", target)


def shared_tool(name):
    """Import a script from ../shared/tools."""
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
