"""Runs every case in cases/*.yaml. `expect` gives the last rule's rows, counted from 1."""

from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

import tundish

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in YAML(typ="safe").load(path)
]


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    rules = {key: case[key] for key in case.keys() - {"name", "table", "expect"}}
    ruleset = tundish.load_ruleset({"tundish": 1, **rules})
    name, expect = ruleset.rules[-1].name, case["expect"]
    result = tundish.check(pd.DataFrame(case["table"], dtype=object), ruleset)

    found = result.findings[result.findings["rule"] == name]
    for severity, key in (("error", "failed"), ("warning", "warned")):
        assert sorted(set(found["row"][found["severity"] == severity])) == expect.get(key, [])
    counts = result.summary.rules[name]
    for outcome in ("passed", "skipped", "unchecked"):
        assert getattr(counts, outcome) == len(expect.get(outcome, [])), outcome
    if "message" in expect:
        assert found["message"].iloc[0] == expect["message"]
