import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.detection.tables import castings, fitted, summary
from tundish.detection import archive
from tundish.detection.model_file import load_model, save_model
from tundish.errors import TundishError

DETECTORS = ["lof", {"iforest": {"trees": 5}}, "boxplot"]


def save(path, detectors=DETECTORS):
    table = castings(60).assign(shift=["day", "night"] * 30)
    model = fitted(table, detectors=detectors, by="die", for_new_rows=True)
    save_model(model, path, ruleset={"tundish": 1}, conventions={"decimal": ","})
    return model


def batch():
    table = castings(50, seed=1).assign(shift="day")
    table.loc[::5, "temp"] = 0
    table.loc[::7, "pressure"] = np.nan
    return table


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    save(path := tmp_path_factory.mktemp("model") / "good.tundish")
    return path


def members(path):
    with zipfile.ZipFile(path) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def altered(path, changes):
    with zipfile.ZipFile(copy := path.with_name("altered.tundish"), "w") as opened:
        for name, content in (members(path) | changes).items():
            opened.writestr(name, content)
    return copy


def edited(path, edit):
    manifest = json.loads(members(path)["manifest.json"])
    edit(manifest)
    return altered(path, {"manifest.json": json.dumps(manifest)})


def npy(array):
    np.save(content := io.BytesIO(), array, allow_pickle=True)
    return content.getvalue()


def works_or_is_refused(path):
    with suppress(TundishError):
        summary(load_model(path).model, batch()).model_dump_json()


def test_a_saved_model_judges_as_the_original_did(tmp_path):
    model = save(tmp_path / "model", [*DETECTORS, "pyod"])
    opened = load_model(tmp_path / "model")
    ours, theirs = (each.judge(batch(), trained=False) for each in (model, opened.model))
    assert ours.scores.equals(theirs.scores)
    assert ours.findings.equals(theirs.findings)
    assert (opened.ruleset, opened.conventions) == ({"tundish": 1}, {"decimal": ","})


def test_the_same_input_gives_the_same_bytes(saved, tmp_path):
    save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_a_newer_format_says_to_upgrade(saved):
    with pytest.raises(TundishError, match=r"altered.tundish: .*version 2.*Upgrade Tundish"):
        load_model(edited(saved, lambda manifest: manifest.update(version=2, model="new")))


def test_a_missing_plugin_is_named_with_its_package(saved):
    origin = {"kind": "detector", "name": "wizard", "package": "tundish-wizard", "version": "2.1"}
    with pytest.raises(TundishError, match=r'from tundish-wizard 2.1. There is no detector "wiz'):
        load_model(edited(saved, lambda manifest: manifest["plugins"].append(origin)))


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"PK\x05\x06" + bytes(18)])
def test_another_kind_of_file_is_refused(write, content):
    with pytest.raises(TundishError, match=r"other\.zip: this is a damaged model file, or not one"):
        load_model(write("other.zip", content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TundishError, match="absent: cannot open the model"):
        load_model(tmp_path / "absent")


@pytest.mark.parametrize(
    "changes",
    [
        {"0.npy": npy(np.array([{}], dtype=object))},
        {"0.npy": npy(np.zeros(3)).replace(b"(3,), }" + b" " * 12, b"(9999999999999,), }")},
        {"0.npy": npy(np.zeros(2))},
        {"manifest.json": "[" * 100_000},
        {"manifest.json": "[]"},
    ],
    ids=["pickle", "a header that lies", "a short array", "deep nesting", "no mapping"],
)
def test_damaged_members_are_refused(saved, changes):
    with pytest.raises(TundishError, match=r"altered\.tundish: "):
        load_model(altered(saved, changes))


def test_the_caps_on_size_and_nesting_hold(saved, monkeypatch):
    deep = json.loads("[" * 40 + "]" * 40)
    with pytest.raises(TundishError, match="nested more than 32"):
        load_model(edited(saved, lambda manifest: manifest["conventions"].update(deep=deep)))
    twice = {"$array": "0.npy"}
    with pytest.raises(TundishError, match="damaged"):
        load_model(edited(saved, lambda manifest: manifest["conventions"].update(again=twice)))
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(TundishError, match="unpacks to more than"):
        load_model(saved)


@given(st.data())
def test_damaged_bytes_never_change_a_verdict(saved, data):
    content = bytearray(saved.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    (copy := saved.with_name("flipped")).write_bytes(content)
    expected = load_model(saved).model.judge(batch(), trained=False).scores
    with suppress(TundishError):
        assert load_model(copy).model.judge(batch(), trained=False).scores.equals(expected)


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@settings(max_examples=60)
@given(st.randoms(), st.sampled_from([None, -1, 0, 10**30, 1e308, "x", [], {}, [[]], True]))
def test_any_value_in_the_manifest_works_or_is_refused(saved, luck, value):
    def edit(manifest):
        node, key = luck.choice(list(places(manifest)))
        node[key] = value

    works_or_is_refused(edited(saved, edit))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=60)
@given(st.randoms(), st.integers(0, 5))
def test_any_array_in_place_of_another_works_or_is_refused(saved, luck, harm):
    name = luck.choice([name for name in members(saved) if name.endswith(".npy")])
    array = np.load(io.BytesIO(members(saved)[name]))
    harms = [
        array[:0],
        array[:1],
        array.T,
        array[None],
        np.full_like(array, 99),
        array.astype(np.float16),
    ]
    works_or_is_refused(altered(saved, {name: npy(harms[harm])}))
