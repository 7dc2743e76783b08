from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import tundish
from tundish.ruleset.inheritance import find_ruleset

COLUMNS = "tundish: 1\ncolumns: {a: number, b: text}\n"


@pytest.fixture
def refusal(write):
    def call(text):
        with pytest.raises(tundish.RulesetError) as raised:
            tundish.load_ruleset(write("r.yaml", text))
        return str(raised.value)

    return call


def test_every_mistake_is_reported_with_its_line(refusal):
    said = refusal(
        """tundish: 1
columns:
  pour_temp: {type: number, maxx: 5}
  heat: {type: txt}
rules:
  - name: sums
    sum: [pour_temp]
    equals: 100
    tolerence: 0.5
  - check: pour_tmp > 5
  - chek: pour_temp > 5
  - check: pour_temp > 5
    severity: fatal
detect:
  detectors: [loff]
  combinr: vote
"""
    )
    for line, words in {
        3: 'Did you mean "max"?',
        4: "'text'",
        9: 'Did you mean "tolerance"?',
        10: 'Did you mean "pour_temp"?',
        11: 'Did you mean "check"?',
        13: "'error' or 'warning'",
        14: 'Did you mean "lof"?',
        16: 'Did you mean "combiner"?',
    }.items():
        assert any(f"r.yaml:{line}:" in one and words in one for one in said.splitlines()), line


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("a = 5", "write =="),
        ("a > 1 & a < 2", '"and"'),
        ("a + b > 1", "b is text"),
        ("a + 1", "needs a condition"),
        ("B == 1", "put quotes round it"),
        ("0 < b < 5", "b is text"),
        ("__import__(b)", "no function"),
        ("a.__class__ > 1", "not a known column"),
        ("b.upper() == b", "not a function"),
        ("b[0] == b", "rulesets do not have"),
        ("(lambda: a)() > 1", "cannot be read"),
        ("abs(a, a) > 1", "Write abs(x)"),
        ("a < 1,5", "Decimals take a point"),
        ('matches(b, "(?=x)")', "look-ahead"),
        ("-" * 500 + "a > 1", "nested more than"),
        ("(" * 300 + "a" + ")" * 300, "nested more than"),
        ("a + " * 3000 + "a > 1", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_expressions_cannot_run_code_or_mix_types(refusal, check, words):
    assert words in refusal(f"{COLUMNS}rules:\n  - check: '{check}'")


BOMB = "x0: &x0 [a, a, a, a, a, a, a, a]\n" + "".join(
    f"x{n}: &x{n} [{', '.join([f'*x{n - 1}'] * 8)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("columns: {a: number}", "starts with the line `tundish: 1`"),
        ("tundish: 2\nanything: new", "Upgrade Tundish"),
        ("tundish: 1\ncolumns:\n  a: number\n  a: text", 'r.yaml:4: repeats "a" from line 3'),
        ("tundish: 1\ncolumns:\n\ta: number", "r.yaml:3: is not valid YAML"),
        ("- a\n- b", "is not a ruleset"),
        ("tundish: 1\nextends: r.yaml", "leads back to itself"),
        ("tundish: 1\nextends: aloys", 'Did you mean "alloys"?'),
        (COLUMNS + "derived: {c: d + 1, d: c + 1}", "need one another"),
        (COLUMNS + "key: c", 'the key "c"'),
        (COLUMNS + "rules: [{name: r, check: a > 1}, {name: r, check: a > 2}]", "an earlier rule"),
        (COLUMNS + "tables: {t: {file: absent.csv, by: b}}", "absent.csv"),
        (
            COLUMNS + "tables: {t: {by: b, rows: [{b: x, a max: lots}]}}",
            '"lots" is not a plain number',
        ),
        ("tundish: 1\ncolumns: {a: {min: 5, max: 1}}", "min above its max"),
        ("a: &a [*a]", "before it is complete"),
        (BOMB, "counting aliases"),
        ("a: " + "[" * 100, "nested more than"),
        ("#" * 1_100_000, "over 1 MB"),
    ],
    ids=lambda value: value[-25:],
)
def test_refusals(refusal, text, words):
    assert words in refusal(text)


def test_columns_that_rules_use_need_no_declaration(write):
    text = """tundish: 1
rules:
  - {sum: [Al, Si], equals: 100}
  - {when: mode == "liquid" and poured, check: temp > liquidus and day > "2024-01-01"}
  - {unique: [heat, Al]}
"""
    ruleset = tundish.load_ruleset(write("r.yaml", text))
    types = {"mode": "text", "poured": "boolean", "day": "date", "heat": "text"}
    assert ruleset.vocabulary.types == types | dict.fromkeys(
        ["Al", "Si", "temp", "liquidus"], "number"
    )
    with pytest.raises(tundish.TundishError, match=r'r\.yaml:3: "Si" is neither declared nor'):
        tundish.check(pd.DataFrame({"Al": [93]}), ruleset)


def test_a_comparison_with_an_allowed_value_takes_an_alias_and_refuses_a_slip(refusal):
    text = "tundish: 1\ncolumns: {p: {values: {liquid: [液态], solid: []}}}\n"
    text += "rules: [{check: 'p != \"%s\"'}]"
    assert 'Did you mean "liquid"?' in refusal(text % "liqiud")
    rules = YAML(typ="safe").load(text % "液态")
    assert list(tundish.check(pd.DataFrame({"p": ["solid", "liquid"]}), rules).findings["row"]) == [
        2
    ]


def test_nested_chains_take_no_longer_than_their_length():
    check = "a < 0"
    for _ in range(40):
        check = f"true == ({check}) == true"
    rules = {"tundish": 1, "columns": {"a": "number"}, "rules": [{"check": check}]}
    assert list(tundish.check(pd.DataFrame({"a": [-1, 1]}), rules).findings["row"]) == [2]


def test_a_child_cannot_lose_a_parents_column_by_accident(refusal):
    assert 'alias of "tensile_strength"' in refusal(
        "tundish: 1\nextends: alloys\ncolumns: {UTS: {max: 500}}"
    )
    rules = {"tundish": 1, "extends": "alloys", "columns": {"elongation": {"required": True}}}
    assert not tundish.check(pd.DataFrame({"Al": [100]}), rules).ok


def test_yaml_keeps_what_was_written(write):
    text = "tundish: 1\ncolumns:\n  NO: {values: [NO, 010, 1.10, true]}\n  x: {max: 1e-3}\n"
    ruleset = tundish.load_ruleset(write("r.yaml", text))
    assert list(ruleset.columns["NO"].values) == ["NO", "010", "1.10", "true"]
    assert ruleset.columns["x"].max == 0.001


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_ruleset_as_windows_saves_it(write, encoding):
    text = (
        "tundish: 1\r\ncolumns:\r\n  浇注温度: {max: 1000, aliases: [浇铸温度, 模具预热温度]}\r\n"
    )
    assert list(tundish.load_ruleset(write("r.yaml", text.encode(encoding))).columns) == [
        "浇注温度"
    ]


def test_extends_merges_columns_and_replaces_or_switches_off_rules(write):
    write(
        "shared/parent.yaml",
        """tundish: 1
columns: {a: {min: 0, max: 10}, grade: text}
tables: {spec: {file: limits.csv, by: grade}}
rules: [{name: one, check: a != 1}, {name: two, check: a != 2}, {name: spec, limits: spec}]
""",
    )
    write("shared/limits.csv", "Grade;a max\nX;15,5\n")
    child = """tundish: 1
extends: shared/parent.yaml
columns: {a: {max: 20}}
rules: [{name: one, check: a != 3}, {name: two, enabled: false}]
"""
    table = pd.DataFrame({"a": [-1, 1, 2, 3, 15, 16], "grade": "X"})
    findings = tundish.check(table, write("child.yaml", child)).findings
    assert dict(zip(findings["value"], findings["rule"], strict=True)) == {
        "-1": "a.range",
        "3": "one",
        "16": "spec",
    }


WORDS = [
    *"ab01.,()[]`\"'+-*/%<> ",
    "==",
    " and ",
    " not ",
    " in ",
    " if ",
    " else ",
    "**",
    "abs",
    "1e9",
    "\\",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=9).map("".join))
def test_any_expression_runs_or_is_refused(text):
    rules = {"tundish": 1, "columns": {"a": "number", "b": "text"}, "derived": {"c": text}}
    with suppress(tundish.TundishError):
        assert len(tundish.check(pd.DataFrame({"a": [0, 2], "b": ["x", None]}), rules).tidy) == 2


def _paths(node, path=()):
    yield path
    steps = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for step in steps:
        yield from _paths(node[step], (*path, step))


@settings(max_examples=150)
@given(
    st.data(),
    st.sampled_from([None, True, -1, "", "x", [], [None], [[]], {}, {"x": None}, [{"x": []}]]),
)
def test_any_damage_to_a_ruleset_loads_or_is_refused(data, junk):
    document = {
        "tundish": 1,
        "key": ["b"],
        "read": {"header": 1, "blank": ["NA"]},
        "groups": {"g": {"columns": {"p": ["q"]}, "convert": {"at%": "weight_percent"}}},
        "columns": {"a": {"min": 0, "unit": "mm"}, "b": {"values": [{"x": ["y"]}], "unique": True}},
        "tables": {"t": {"by": "b", "rows": [{"b": "x", "a max": 1}]}},
        "derived": {"c": {"value": "a + 1"}},
        "rules": [
            {"name": "r", "limits": "t", "when": "c > 1", "reason": "{a}"},
            {"sum": "g", "equals": 1},
        ],
        "accept": [{"key": "x", "rule": "r", "value": 2, "reason": "known"}],
        "detect": {"detectors": [{"lof": {}}], "by": "b"},
    }
    *steps, last = data.draw(st.sampled_from(list(_paths(document))[1:]))
    node = document
    for step in steps:
        node = node[step]
    node[last] = junk
    with suppress(tundish.RulesetError):
        assert tundish.load_ruleset(document).rules


def test_a_bundled_ruleset_is_found_by_name():
    assert tundish.load_ruleset("alloys").paths == [find_ruleset("alloys")]
