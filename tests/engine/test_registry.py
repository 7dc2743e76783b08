import subprocess
import sys
from importlib.metadata import EntryPoint

import pytest

import tundish
from tundish.registry import Registry


def point(module):
    return EntryPoint("same-name", module, "tundish")


def test_every_built_in_entry_point_loads():
    assert tundish.installed().broken == {}


def test_a_broken_package_affects_only_the_runs_that_ask_for_it(write, monkeypatch):
    monkeypatch.syspath_prepend(write("broken_kit.py", "raise ImportError('no GPU')").parent)
    modules = ["broken_kit", "tundish.plugins.detectors", "tundish.plugins.combiners"]
    registry = Registry(map(point, modules))
    assert registry.create("detector", "lof").name == "lof"
    assert registry.create("combiner", {"vote": {"at_least": 2}}).at_least == 2
    with pytest.raises(
        tundish.TundishError, match="broken_kit failed to load: ImportError: no GPU"
    ):
        registry.create("detector", "gpu_lof")


def test_a_wrong_option_gets_a_suggestion():
    with pytest.raises(tundish.TundishError, match='Did you mean "trees"'):
        tundish.installed().create("detector", {"iforest": {"tress": 5}})


def test_list_shows_plugins_options_and_rulesets(cli):
    shown = cli("list").out
    assert all(word in shown for word in ("cellwise", "at_least", "is_blank(x)", "squeeze-casting"))
    assert "How far off the sum may be" in cli("list", "sum").out


def test_a_rules_only_run_loads_no_heavy_library(write):
    script = (
        "import sys, tundish; tundish.check(sys.argv[1], 'alloys');"
        "print({'sklearn', 'scipy', 'numba', 'pyod', 'pint', 'pandera'} & set(sys.modules))"
    )
    call = [sys.executable, "-c", script, write("data.csv", "Al,Si,UTS (MPa)\n93,7,280\n")]
    assert subprocess.run(call, capture_output=True, text=True, check=True).stdout == "set()\n"
