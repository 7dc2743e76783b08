"""Rulesets and models of format version 1 open, whole, in every release."""

from pathlib import Path

import pandas as pd
import pytest

import tundish

KEPT = Path(__file__).parent / "fixtures/version_1"
BROKEN = {
    (3, "sum", "accepted"),
    (4, "temp.usual", "warning"),
    (4, "hot", "error"),
    (5, "temp.usual", "warning"),
    (5, "held", "warning"),
    (5, "by-die", "warning"),
    (6, "heat.unique", "error"),
    (6, "day.range", "error"),
    (6, "die.values", "warning"),
    (6, "shots.type", "error"),
    (6, "held", "warning"),
    (6, "codes", "error"),
}


@pytest.mark.parametrize(
    "given", [{"rules": KEPT / "rules.yaml"}, {"model": KEPT / "model.tundish"}]
)
def test_the_rules_give_the_same_findings(given):
    findings = tundish.check(KEPT / "batch.csv", **given).findings.query("stage != 'detect'")
    assert set(findings[["row", "rule", "severity"]].dropna().itertuples(index=False)) == BROKEN


def test_the_model_gives_the_same_scores(tmp_path):
    tundish.check(KEPT / "batch.csv", model=KEPT / "model.tundish", out=tmp_path)
    ours, kept = (
        pd.read_csv(folder / "scores.csv").drop(columns="reason") for folder in (tmp_path, KEPT)
    )
    pd.testing.assert_frame_equal(ours, kept, atol=1e-3)
