"""Every command and its function, on simulated tables of awkward shapes, from file to file.

Each line gives the time on a large table, and how many times that on a tenth of the rows it is.
"""

import os
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

from tests.benchmarks.everywhere_jobs import BALANCE, COMPLETE, DETECT, JOBS, MINE, PEER_NAMES
from tests.benchmarks.everywhere_peers import GROUPS_TIMED, pyod_fit, pyod_score
from tests.benchmarks.everywhere_tables import PLAIN, ROWS_PER_GROUP, SHAPES
from tests.benchmarks.harness import TUNDISH, Figure, process, race, seconds

_TRIALS = 1000
_QUICK = 0.25
"""A call this short is repeated, since one hiccup would double it."""


def steady(work):
    first = seconds(work, 1)
    return min(first, seconds(work, 2)) if first < _QUICK else first


def compare(job, shape, case_of, ours, theirs):
    """Time a job at both sizes with `ours(case)`, and its peer at the larger with `theirs`."""
    rows = _TRIALS if job.of_trials else shape.rows
    small, large = (ours(case_of(count)) for count in (rows // 10, rows))
    what, growth = f"{job.title}, {rows:,} rows, {shape.name}", f"; growth {large / small:.1f}"
    if not job.peer:
        return Figure(what, f"{large:.3g} s{growth}", target="growth 12")
    name, peer = PEER_NAMES[job.peer], theirs(case_of(rows))
    if shape.by and job.peer in (pyod_fit, pyod_score):
        batches = rows // ROWS_PER_GROUP // GROUPS_TIMED
        name, peer = f"{name} ({GROUPS_TIMED} groups × {batches})", peer * batches
    raced = race(what, large, name, peer, "1×; growth 12")
    return replace(raced, ours=raced.ours + growth)


def measure_functions(scratch):
    warm = PLAIN.files(scratch, 300)
    for job in JOBS:
        job.function(warm)()
        if job.peer:
            job.peer(warm)
    # Jobs that share a peer share its time.
    time_of = cache(lambda peer, case: steady(partial(peer, case)))
    for shape in SHAPES:
        case_of = cache(partial(shape.files, scratch))
        for job in JOBS:
            yield compare(
                job,
                shape,
                case_of,
                lambda case, job=job: steady(job.function(case)),
                partial(time_of, job.peer),
            )


def measure_commands(scratch):
    """Whole processes. What the shapes add is in the functions' times."""
    case_of = cache(partial(PLAIN.files, scratch))
    time_of = cache(lambda *line: process(*line, repeats=1)[0])
    for job in JOBS:
        figure = compare(
            job,
            PLAIN,
            case_of,
            lambda case, job=job: time_of(*job.line(case)),
            lambda case, job=job: time_of(*job.peer_line(case)),
        )
        yield replace(figure, what=f"Whole process: {figure.what}")
    yield Figure("Whole process: `list`", f"{time_of(*TUNDISH, 'list'):.3g} s")


def measure_first_run(scratch):
    case = PLAIN.files(scratch, 1000)

    def run(line, **settings):
        with patch.dict(os.environ, settings):
            return process(*line, repeats=1)[0]

    for job in DETECT, BALANCE, MINE, COMPLETE:
        folder = str(scratch / f"cache-{job.command}")
        cold, warm = (run(job.line(case), NUMBA_CACHE_DIR=folder) for _ in range(2))
        what = f"First run after installing: {job.title}, 1,000 rows"
        peer = job.peer and f"{PEER_NAMES[job.peer]} {run(job.peer_line(case)):.3g} s"
        yield Figure(what, f"{cold:.3g} s, then {warm:.3g} s", peer or "")
    # A path below a file cannot be written even by root, and numba is allowed no other.
    nowhere = {
        "NUMBA_CACHE_DIR": str(case.data / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    every = run(DETECT.line(case), **nowhere)
    yield Figure(f"Every run, if no cache can be written: {DETECT.title}", f"{every:.3g} s")
