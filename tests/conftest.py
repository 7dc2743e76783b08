import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tundish
from tundish.cli import run

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "quick",
    max_examples=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def need(found, what):
    """Skip where something is absent, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "the public tables in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """Find a program such as a browser or a database server."""
    return lambda name, path=None: need(shutil.which(name, path=path), name)


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    """Write a scratch file and return its path."""

    def call(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return call


@pytest.fixture
def install():
    """Register a plugin class for the length of one test."""
    added = []

    def call(plugin):
        tundish.installed().add(plugin)
        added.append(plugin)

    yield call
    for plugin in added:
        tundish.installed().remove(plugin)
