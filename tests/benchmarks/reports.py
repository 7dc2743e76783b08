"""What the HTML report adds to a check, and how large it grows."""

import sys

from tests.benchmarks.harness import TUNDISH, Figure, in_turns, process
from tests.benchmarks.heats import RULES, heats_file

WITHOUT_REPORT = [
    sys.executable,
    "-c",
    "import runpy; from tundish.plugins.reports.check import CheckPage;"
    "CheckPage.always = False; runpy.run_module('tundish', run_name='__main__')",
]


def measure_report_cost(scratch, rows=5_000_000):
    path, _ = heats_file(scratch, rows)
    arguments = ["check", path, "--rules", RULES, "--out", scratch / "out"]
    commands = [[*start, *arguments] for start in (WITHOUT_REPORT, TUNDISH)]
    (bare, _), (full, _) = in_turns(commands, scratch / "out")
    yield Figure(
        f"Time that report.html adds to a check of {rows:,} simulated rows",
        f"{full / bare - 1:.0%} ({full:.3g} s)",
        f"without it {bare:.3g} s",
        "at most 15%",
    )


def measure_report_size(scratch):
    path, faulty = heats_file(scratch, 2_000_000, bad=0.5)
    process(*TUNDISH, "check", path, "--rules", RULES, "--out", scratch / "out", repeats=1)
    size = (scratch / "out/report.html").stat().st_size / 1e6
    yield Figure(f"report.html with {faulty:,} faulty rows", f"{size:.2f} MB", target="under 5 MB")
