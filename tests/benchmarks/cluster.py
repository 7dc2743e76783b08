"""A Dask run beside a local one on the same machine, each as a whole process."""

import filecmp

from tests.benchmarks.harness import SHARED, TUNDISH, process, race, shared_tool

RULES = SHARED / "tools/heats.yaml"


def beside_local(what, scratch, rows, *options):
    table, _ = shared_tool("make_heats").heats(rows, 0.01)
    table.to_csv(data := scratch / "heats.csv", index=False)
    dask, local = (
        process(
            *TUNDISH, "check", data, *options, "--engine", name, "--out", scratch / name, repeats=1
        )[0]
        for name in ("dask", "local")
    )
    for file in (scratch / "local").glob("*.csv"):
        assert filecmp.cmp(file, scratch / "dask" / file.name, shallow=False), file.name
    return race(what, dask, "--engine local", local, "the same files")


def measure_rules_on_dask(scratch):
    yield beside_local("--engine dask, rules, 1M rows", scratch, 1_000_000, "--rules", RULES)


def measure_detection_on_dask(scratch):
    yield beside_local("--engine dask, default detection, 300,000 rows", scratch, 300_000)
