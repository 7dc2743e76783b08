import json

import pytest

import tundish
from tundish.ruleset.inheritance import bundled_names

START = """tundish: 1
columns:
  pour: {unit: degC, min: 400, max: 1000}
  die: {unit: degC}
  melt: {unit: degC}
  air: {unit: K}
  load: {unit: MPa}
  mode: {values: [liquid, semi-solid]}
"""


def limits(by, rows):
    return f"tables: {{t: {{by: {by}, rows: [{rows}]}}}}"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("rules: [{check: puor > 1}]", 'Did you mean "pour"'),
        ("rules: [{check: pour > load}]", "units differ"),
        ("rules: [{check: pour - air > 5}]", "units differ"),
        ("rules: [{sum: [die, load], equals: 5}]", "units differ"),
        ("  odd: {unit: blorps}", "unknown unit"),
        ("rules: [{when: mode == 'liqid', check: pour > 600}]", "not an allowed value"),
        ("rules: [{check: \"mode in ['liquid', 'sand']\"}]", "not an allowed value"),
        ("rules: [{when: pour > 1000, check: die * 2 > 1}]", "never fire"),
        ("rules: [{check: pour < 400}]", "never pass"),
        ("rules: [{check: pour >= 400}]", "never fail"),
        ("rules: [{check: die > 300}, {column: die, max: 200}]", "contradicts"),
        ("rules: [{check: die < pour}, {check: pour < melt}, {check: melt < die}]", "contradicts"),
        ("detect: {by: mood}", "not under `columns`"),
        (limits("mode", "{mode: liquid, die max: 1}"), "gap"),
        (limits("die", "{die from: 0, die to: 2}, {die from: 3, die to: 4}"), "gap"),
        (limits("die", "{die from: 0, die to: 3}, {die from: 2, die to: 4}"), "overlaps"),
        (limits("die", "{die: 1, load min: 5, load max: 2}"), "above its max"),
        ("examples: [{row: {pour: 5}}]", "should pass"),
        ("examples: [{row: {pour: 500}, fails: pour.range}]", "should fail"),
        ("examples: [{row: {pour: 500, dye: 1}}]", "not a column"),
    ],
)
def test_finds_a_problem_with_its_line(write, line, problem):
    [found] = tundish.lint(write("rules.yaml", START + line)).problems
    assert problem in found.message
    assert found.place.line == 9


@pytest.mark.parametrize(
    "line",
    [
        "rules: [{check: pour - melt > air}, {check: air - 273.15 < pour}]",
        "rules: [{check: die >= 300}, {check: die <= 300}]",
        "rules: [{when: load > 5, check: die > 9}, {when: load <= 5, check: die < 9}]",
        "rules: [{required: die}, {min_rows: 9}]\nexamples: [{row: {pour: 500}}]",
        limits("die", "{die from: 0, die to: 2}, {die from: 2, die to: 4}"),
    ],
)
def test_a_sound_ruleset_is_clean(write, line):
    assert tundish.lint(write("rules.yaml", START + line)).problems == []


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_rule_has_both_examples(name):
    result = tundish.lint(name)
    assert result.problems == result.without_passing_example == result.without_failing_example == []


def test_exit_codes_and_plain_words(cli, write):
    ran = cli("lint", write("rules.yaml", START), "--explain")
    assert ran.code == 0
    assert "no example fails pour.range" in ran.out
    assert "pour must be 400 to 1000 °C" in ran.out
    assert cli("lint", write("broken.yaml", "columns: [")).code == 1
    assert cli("lint", "absent.yaml").code == 2


def test_the_schema_has_plugin_options(cli):
    schema = json.loads(cli("lint", "--schema").out)
    detectors = schema["$defs"]["Detection"]["properties"]["detectors"]["items"]["anyOf"][1]
    assert "trees" in detectors["properties"]["iforest"]["anyOf"][0]["properties"]
    assert "tolerance" in json.dumps(schema["properties"]["rules"])
