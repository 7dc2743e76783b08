"""A sound plugin of each kind passes the kit, and each way of breaking it is caught."""

import itertools
from itertools import combinations

import numpy as np
import pytest
from pydantic import Field

import tundish
from tests.engine.testing import plugins as sound
from tundish.contracts.balancer import Balanced
from tundish.contracts.completer import Estimate
from tundish.contracts.values import Numbers, Truths
from tundish.plugins.formats.parquet import Parquet
from tundish.testing import check_plugin

ticks = itertools.count()


def spoiling(self, rows, seed):
    rows[:] = 0
    return {"centre": rows[0]}


def above_the_mean(self, scope):
    temp = scope.numbers("temp")
    return Truths.of(temp.low > np.nansum(temp.low) / max(scope.rows, 1), temp.known)


def dropping_a_row(self, table, path):
    Parquet.write(self, table[1:], path)


@pytest.mark.parametrize("plugin", sound.ALL, ids=lambda plugin: plugin.kind)
def test_a_sound_plugin_passes_and_is_not_left_registered(plugin):
    check_plugin(plugin)
    assert plugin not in tundish.installed().of()


@pytest.mark.parametrize(
    ("base", "changes", "promise"),
    [
        (sound.Far, {"__doc__": None}, "docstring"),
        (sound.Far, {"name": "two words"}, "needs a `name`"),
        (sound.Far, {"name": "lof"}, "already has its name"),
        (sound.Far, {"__annotations__": {"k": int}, "k": 3}, '"k" needs a Field'),
        (sound.Far, {"__annotations__": {"k": int}, "k": Field(description="K.")}, "an instance"),
        (sound.Far, {"fit": spoiling}, "`fit` must not change its input"),
        (sound.Far, {"fit": lambda *_: {"centre": next(ticks)}}, "learn the same"),
        (sound.Far, {"fit": lambda *_: {"centre": 0, "model": object()}}, "survive saving"),
        (sound.Far, {"fit": lambda *_: 1 / 0}, "ZeroDivisionError"),
        (sound.Far, {"score": lambda _, state, rows: rows}, r"shape \(30,\)"),
        (sound.Far, {"score": lambda _, state, rows: rows[:, 0] - rows.mean()}, "in the batch"),
        (sound.Far, {"score": lambda _, state, rows: rows[:, 0].cumsum()}, "order of the rows"),
        (sound.Far, {"score": lambda _, state, rows: rows[:, 0]}, "50 deviations"),
        (sound.Far, {"limit": lambda *_: 0.0}, "most of a sound table"),
        (sound.Worst, {"combine": lambda _, s, names: s.max(axis=1) / s.max()}, "the batch"),
        (sound.Worst, {"combine": lambda _, s, names: s.max(axis=1) / 10}, "score above 1"),
        (sound.Hot, {"judge": above_the_mean}, "block size"),
        (sound.Hot, {"explain": lambda *_: iter(())}, "explain every row"),
        (sound.Half, {"call": lambda _, x: Numbers.of(x.low - np.nansum(x.low))}, "in the batch"),
        (sound.Half, {"call": lambda _, x: Numbers.of(x.low.__imul__(2))}, "change its input"),
        (sound.Half, {"call": lambda _, x: x.low}, "Numbers, Texts or Truths"),
        (sound.Trim, {"balance": lambda *_: Balanced(np.arange(next(ticks) % 2, 80))}, "same"),
        (sound.Trim, {"balance": lambda *_: Balanced(np.array([0, 0]))}, "kept a row twice"),
        (sound.Trim, {"balance": lambda *_: Balanced(np.array([0]))}, "less even"),
        (sound.Every, {"itemsets": lambda *_: combinations(range(7), 1)}, "each of the"),
        (sound.Mean, {"predict": lambda _, state, rows: Estimate(rows[:, 0])}, "shape"),
        (sound.Mean, {"fit": lambda *_: {"mean": [next(ticks)]}}, "learn the same"),
        (sound.Columns, {"write": dropping_a_row}, "read back what it wrote"),
        (sound.Columns, {"accepts": lambda *_: True}, "must refuse"),
        (sound.Verdict, {"write": lambda _, r, path: path.write_text(str(next(ticks)))}, "same"),
        (sound.Verdict, {"write": lambda *_: None}, "the one file"),
        (sound.Verdict, {"file_name": "findings.html"}, "escape"),
    ],
)
def test_a_broken_promise_is_named(base, changes, promise):
    with pytest.raises(AssertionError, match=f"The {base.kind} .*{promise}"):
        check_plugin(sound.altered(base, **changes))
