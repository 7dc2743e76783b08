"""How drafts fare on rows that they have not seen, and what drafting costs."""

import numpy as np
import pandas as pd

import tundish
from tests.benchmarks.harness import SHARED, TUNDISH, Figure, process
from tests.benchmarks.heats import RULES, heats_file


def shared_tables(shared):
    data = shared / "data"
    yield "al_wrought", pd.read_excel(data / "al_wrought/dataset.xlsx", engine="calamine")
    yield "al_yield", pd.read_csv(data / "al_yield/al_data.csv")
    yield "lenses", pd.read_csv(data / "lenses/data.csv", sep=";")
    yield "die_casting", pd.read_csv(data / "die_casting/test_v0.csv")
    yield "ai4i", pd.read_csv(data / "ai4i/ai4i2020.csv")
    yield "tennessee_eastman", pd.DataFrame(np.loadtxt(data / "tennessee_eastman/d00_te.dat"))
    for path in sorted(data.glob("adbench/*.npz")):
        yield path.stem, pd.DataFrame(np.load(path)["X"]).add_prefix("x")


def on_the_other_half(table, scratch, seed):
    """Whether the draft lints clean, and the shares of unseen rows it rejects and warns on."""
    shuffled = table.sample(frac=1, random_state=seed)
    seen, unseen = shuffled[: len(table) // 2], shuffled[len(table) // 2 :]
    draft = tundish.infer(seen, out=scratch / "draft.yaml").path
    result = tundish.check(unseen, draft)
    warned = result.findings.query("severity == 'warning'")["row"].nunique()
    return tundish.lint(draft).ok, len(result.rejected) / len(unseen), warned / len(unseen)


def measure_halves(scratch):
    for name, table in shared_tables(SHARED):
        trials = [on_the_other_half(table, scratch, seed) for seed in range(3)]
        clean, rejected, warned = zip(*trials, strict=True)
        yield Figure(
            f"`infer` on half of {name}, then the other half (worst of 3)",
            f"{sum(clean)} lint clean, rejects {max(rejected):.1%}, warns on {max(warned):.1%}",
            target="3 clean, under 1%, under 5%",
        )


def measure_speed(scratch):
    path, _ = heats_file(scratch, 1_000_000)
    drafting, _ = process(*TUNDISH, "infer", path, "--out", scratch / "draft.yaml")
    checking, _ = process(*TUNDISH, "check", path, "--rules", RULES, "--out", scratch / "out")
    ours = f"{drafting:.3g} s ({drafting / checking:.1f} times `check`)"
    yield Figure("`infer` on 1 million rows", ours, f"`check` {checking:.3g} s", "at most 3 times")
