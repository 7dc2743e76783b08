import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client
from pandas.testing import assert_frame_equal

import tundish
from tundish.pipeline.checking import cluster as clusters
from tundish.pipeline.checking.connecting import local_cluster
from tundish.pipeline.checking.engines import spread_on
from tundish.pipeline.checking.shipping import packed

RULES = {
    "tundish": 1,
    "columns": {
        "heat": {"type": "text", "unique": True},
        "process": {"type": "text"},
        "temp": {"type": "number", "min": 400},
        "pressure": {"type": "number"},
    },
    "rules": [{"name": "usual-process", "not_rare": "process"}],
    "detect": {"detectors": ["boxplot"]},
}


def heats():
    """Simulated. Row 591 repeats row 4's heat, 101 is cold, 201 is rare and 301 is unusual."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "heat": [f"H{number}" for number in range(600)],
            "process": "liquid",
            "temp": random.uniform(690, 710, 600).round(1),
            "pressure": random.uniform(80, 100, 600).round(1),
        }
    )
    table.loc[590, "heat"], table.loc[200, "process"] = "H3", "sand"
    table.loc[100, "temp"], table.loc[300, "pressure"] = 70.5, 900.5
    return table


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(3) as (address, workers), Client(address, set_as_default=False) as client:
        client.wait_for_workers(3, timeout=120)
        yield client, workers


@pytest.fixture
def client(cluster):
    return cluster[0]


def assert_same(spread, local):
    assert spread.summary == local.summary
    for part in ("findings", "scores"):
        assert_frame_equal(getattr(spread, part), getattr(local, part))
    assert list(spread.rejected["heat"]) == ["H100", "H200", "H3"]
    assert list(spread.findings["row"]) == [101, 201, 301, 591]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


@pytest.mark.parametrize("name", ["heats.csv", "heats.parquet", "lots"])
def test_a_cluster_gives_what_a_local_run_gives(client, tmp_path, name):
    table, data = heats(), tmp_path / name
    table.to_csv(tmp_path / "heats.csv", index=False)
    table.to_parquet(tmp_path / "heats.parquet")
    (tmp_path / "lots").mkdir()
    for start in (0, 300):
        table[start : start + 300].to_csv(tmp_path / "lots" / f"{start}.csv", index=False)
    local = tundish.check(data, RULES, out=tmp_path / "local")
    spread = tundish.check(data, RULES, out=tmp_path / "dask", engine=client, block_rows=130)
    assert_same(spread, local)
    assert_frame_equal(spread.passed, local.passed)
    assert files(tmp_path / "dask") == files(tmp_path / "local")


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_dask_frame_with_repeated_labels_and_empty_partitions(client, on_cluster):
    table, computed = heats(), []

    def piece(start, stop):
        computed.append(start)
        return table[start:stop].reset_index(drop=True)

    ends = [0, 0, 250, 250, 500, 600]
    frame = dd.from_map(piece, ends[:-1], ends[1:], meta=table[:0])
    spread = tundish.check(frame, RULES, engine=client if on_cluster else "local")
    assert_same(spread, tundish.check(table, RULES))
    assert sorted(computed) == ends[:-1]


def test_a_dask_frame_keeps_its_named_index():
    frame = dd.from_pandas(heats().set_index("heat"), npartitions=3, sort=False)
    assert_same(tundish.check(frame, RULES), tundish.check(heats(), RULES))


def test_a_saved_model_scores_at_a_schedulers_address(client, cli, tmp_path):
    heats().to_csv(data := tmp_path / "heats.csv", index=False)
    tundish.fit(data, RULES, out=(model := tmp_path / "model"))
    for name, engine in {"local": "local", "dask": client.scheduler.address}.items():
        ran = cli("check", data, "--model", model, "--engine", engine, "--out", tmp_path / name)
        assert ran.code == 1
    assert files(tmp_path / "dask") == files(tmp_path / "local")


def test_items_come_back_in_order_from_several_processes_with_few_in_flight(client):
    taken = []
    items = (taken.append(number) or number for number in range(30))
    with spread_on(client) as spread:
        answers = spread(lambda number: (number, os.getpid()), items)
        first = next(answers)
        assert len(taken) <= 6
        numbers, processes = zip(first, *answers, strict=True)
    assert numbers == tuple(range(30))
    assert len(set(processes) - {os.getpid()}) > 1


def test_a_block_travels_without_the_rest_of_its_table():
    table = pa.table({"x": np.arange(100_000)})
    assert len(packed(table.slice(5, 10))) < 2000


def test_an_error_on_a_worker_reaches_the_user_as_itself(client):
    def refuse(item):
        raise tundish.RulesetError("No such alloy.")

    with spread_on(client) as spread, pytest.raises(tundish.RulesetError, match=r"^No such alloy"):
        list(spread(refuse, [1]))


def test_a_killed_worker_is_survived(cluster, install, tmp_path):
    client, workers = cluster
    here, fuse = os.getpid(), tmp_path / "fuse"
    fuse.touch()

    class Fatal(tundish.Function):
        name, takes = "fatal", ("number",)

        def call(self, x):
            if os.getpid() != here:
                with suppress(FileNotFoundError):
                    fuse.unlink()
                    os.kill(os.getpid(), signal.SIGKILL)
            return x

    install(Fatal)
    rules = RULES | {"rules": [*RULES["rules"], {"name": "hot", "check": "fatal(temp) > 0"}]}
    spread = tundish.check(heats(), rules, engine=client, block_rows=100)
    assert_same(spread, tundish.check(heats(), rules))
    assert sum(worker.poll() is not None for worker in workers) == 1


SCRIPT = """
import os, signal, sys
import tundish
from tundish.cli import run

class Hot(tundish.Function):
    name, takes = "hot", ("number",)
    def call(self, x):
        if len(x) and x.low.max() > 1000:
            os.kill(os.getpid(), signal.SIGKILL)
        return x

tundish.installed().add(Hot)
print("started")
sys.exit(run(["check", "t.csv", "--rules", "r.yaml", "--engine", "dask", "--out", "out"]))
"""


def test_a_script_needs_no_main_guard_and_stops_when_every_worker_dies(write, tmp_path):
    write("r.yaml", "tundish: 1\ncolumns: {t: {type: number}}\nrules: [{check: hot(t) > 0}]")
    command = [sys.executable, write("job.py", SCRIPT)]
    run = partial(
        subprocess.run, command, cwd=tmp_path, capture_output=True, text=True, timeout=200
    )
    write("t.csv", "t\n700\n710\n")
    ran = run()
    assert (ran.returncode, ran.stderr, ran.stdout.count("started")) == (0, "", 1)
    write("t.csv", "t\n700\n7100\n")
    ran = run()
    assert ran.returncode == 2
    assert "Dask" in ran.stderr
    assert "workers" in ran.stderr
    assert not (tmp_path / "out/summary.json").exists()
    assert (tmp_path / "out/passed.csv").read_text() == "t\n700\n710\n"


def test_a_cluster_without_workers_is_given_up(monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 1)
    with local_cluster(0) as (address, _), pytest.raises(tundish.TundishError, match="no workers"):
        tundish.check(heats(), RULES, engine=address)


def test_losing_the_scheduler_does_not_hang(monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 3)
    scheduler = local_cluster(0)
    address, _ = scheduler.__enter__()

    def items():
        scheduler.__exit__(None, None, None)
        yield 0

    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        pytest.raises(tundish.TundishError, match="scheduler was lost"),
        spread_on(address) as spread,
    ):
        list(spread(time.sleep, items()))


def test_an_engine_that_cannot_be_used_says_why(cli, write, monkeypatch):
    check = partial(cli, "check", write("t.csv", "t\n1\n"), "--engine")
    assert 'Did you mean "dask"' in check("dsak").err
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = check("dask")
    assert ran.code == 2
    assert "tundish[dask]" in ran.err
