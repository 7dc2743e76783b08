"""A plugin that raises or answers with nonsense stops the run in its name, and nothing is left."""

import numpy as np
import pytest

from tests.engine.testing import plugins as sound
from tundish.contracts.completer import Estimate
from tundish.contracts.destination import CheckReport, Destination
from tundish.contracts.values import Numbers, Truths
from tundish.testing.samples import faulty_heats

RULES = "tundish: 1\ncolumns: {temp: {type: number}}\n"


class Watcher(CheckReport):
    name, file_name = "watcher", "watcher.txt"

    def watch(self, path):
        return Destination()


class Stumbling(Destination):
    def rows(self, checked):
        raise KeyError("oops")


class Mined(sound.Verdict):
    job = "mine"


def boom(*arguments):
    raise KeyError("oops")


def boom_on_rows(self, x):
    return boom() if len(x) else x


# The command after DATA, and the rest of the ruleset.
RUNS = {
    sound.Far: ("check", "detect: {detectors: [far]}"),
    sound.Worst: ("check", "detect: {detectors: [boxplot], combiner: worst}"),
    sound.Hot: ("check", "rules: [{name: hot, hot: 400}]"),
    sound.Half: ("check", "rules: [{check: half(temp) > 1}]"),
    sound.Columns: ("check", ""),
    Watcher: ("check --report watcher", ""),
    Mined: ("mine --label sound", ""),
    sound.Trim: ("mine --label sound --balancer trim", ""),
    sound.Every: ("mine --label sound --miner every", ""),
    sound.Mean: ("complete --target temp --completer mean", ""),
}
FAULTS = {
    "detector raises": (sound.Far, "score", boom),
    "detector's shape": (sound.Far, "score", lambda _, state, rows: rows),
    "combiner raises": (sound.Worst, "combine", boom),
    "combiner's shape": (sound.Worst, "combine", lambda _, scores, names: scores),
    "rule raises": (sound.Hot, "judge", boom),
    "rule raises in explain": (sound.Hot, "explain", boom),
    "rule's shape": (sound.Hot, "judge", lambda *_: Truths.everywhere(0)),
    "function raises": (sound.Half, "call", boom_on_rows),
    "function's shape": (sound.Half, "call", lambda _, x: Numbers.of(x.low[:1])),
    "format raises": (sound.Columns, "open", boom),
    "format's shape": (sound.Columns, "open", lambda *_: None),
    "report raises": (Watcher, "watch", lambda *_: Stumbling()),
    "report's shape": (Watcher, "watch", lambda *_: None),
    "mining report raises": (Mined, "write", boom),
    "balancer raises": (sound.Trim, "balance", boom),
    "balancer's shape": (sound.Trim, "balance", lambda _, rows, labels, seed: rows),
    "miner raises": (sound.Every, "itemsets", boom),
    "miner's shape": (sound.Every, "itemsets", lambda *_: [1, 2]),
    "completer raises": (sound.Mean, "fit", boom),
    "completer's shape": (sound.Mean, "predict", lambda *_: Estimate(np.zeros(1))),
}


@pytest.mark.parametrize(("base", "method", "fault"), FAULTS.values(), ids=FAULTS)
def test_the_run_exits_2_and_names_the_plugin(cli, install, write, tmp_path, base, method, fault):
    install(sound.altered(base, **{method: fault}))
    (job, *options), rules = RUNS[base][0].split(), write("rules.yaml", RULES + RUNS[base][1])
    data = tmp_path / ("heats.columns" if base is sound.Columns else "heats.parquet")
    table = faulty_heats()
    table.loc[60:65, "temp"] = None
    table.to_parquet(data)
    out = tmp_path / "out"
    if job == "check":
        write("out/summary.json", "yesterday's")
    target = out / "filled.csv" if job == "complete" else out
    ran = cli(job, data, *options, "--rules", rules, "--out", target)
    assert ran.code == 2
    assert f'{base.kind} "{base.name}"' in ran.err
    assert not [path for path in out.rglob("*") if path.is_file() and path.stat().st_size]
