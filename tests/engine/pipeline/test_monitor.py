import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import tundish
from tundish.pipeline.monitoring import history
from tundish.pipeline.monitoring.arrivals import LONGEST_LINE

HEADER = "temp,speed,load\n"
GOOD, WILD = "700.1,10.2,5.1\n", "790.5,10.2,5.1\n"


def process(rows, seed=0):
    noise = np.random.default_rng(seed).normal(size=(rows, 3))
    return pd.DataFrame(
        noise * [5, 1, 0.5] + [700, 10, 5], columns=["temp", "speed", "load"]
    ).round(2)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "parts.model"
    tundish.fit(process(400), detector="svdd", out=path)
    return path


@pytest.fixture
def pipe(monkeypatch):
    """Put these reads on standard input."""

    def call(*reads):
        reads = (read if isinstance(read, bytes) else read.encode() for read in reads)
        buffer = SimpleNamespace(read1=lambda _: next(reads, b""))
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=buffer))

    return call


def heard(model, **options):
    alarms = []
    tundish.monitor("-", model, on_alarm=alarms.append, **options)
    return [(alarm.stage, alarm.row, alarm.line) for alarm in alarms]


def test_an_alarm_names_its_row_and_column_and_exits_with_1(cli, write, model):
    ran = cli("monitor", write("day.csv", HEADER + GOOD + WILD + GOOD), "--model", model)
    assert ran.code == 1
    assert ran.out.startswith("ALARM row 2: temp is 790.5")
    assert "1 alarm in 3 rows" in ran.out
    assert cli("monitor", write("calm.csv", HEADER + GOOD), "--model", model).code == 0


def test_a_missing_column_or_a_bad_weight_stops_the_run(cli, write, model):
    ran = cli("monitor", write("day.csv", "temp,speed\n700,10\n"), "--model", model)
    assert (ran.code, "lacks load" in ran.err) == (2, True)
    ran = cli("monitor", write("day.csv", HEADER + GOOD), "--model", model, "--ewma", 3)
    assert (ran.code, "between 0 and 1" in ran.err) == (2, True)


def test_a_table_with_no_rows_fails(cli, write, model, tmp_path):
    ran = cli("monitor", write("day.csv", HEADER), "--model", model, "--out", tmp_path / "out")
    assert (ran.code, "no rows" in ran.out) == (1, True)


@pytest.mark.parametrize("detector", [(), "dpc_svdd", "dm_svdd"])
def test_a_file_a_stream_and_check_give_the_same_files(detector, write, pipe, tmp_path):
    tundish.fit(process(200), detector=detector, out=(model := tmp_path / "m"))
    text = HEADER + GOOD + WILD + "\n700,ten,5\n700,10\n700,,\n" + GOOD
    tundish.check(write("day.csv", text), model=model, out=tmp_path / "check")
    tundish.monitor(tmp_path / "day.csv", model, out=tmp_path / "file")
    pipe(*text.splitlines(keepends=True))
    tundish.monitor("-", model, out=tmp_path / "stream")
    for name in ("scores.csv", "findings.csv"):
        expected = pd.read_csv(tmp_path / "check" / name)
        for folder in ("file", "stream"):
            pd.testing.assert_frame_equal(pd.read_csv(tmp_path / folder / name), expected)
    assert json.loads((tmp_path / "file" / "summary.json").read_text())["ok"] is False


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_bad_lines_are_reported_and_the_stream_goes_on_however_it_is_cut(size, pipe, model):
    text = f'Line 3\n\n{HEADER}{GOOD}700,"10,5\n1,2,3,4\n700,10",5\n700,,\n{WILD}'
    data = text.replace("\n", "\r\n").encode("utf-8-sig").rstrip()
    pipe(*(data[at : at + size] for at in range(0, len(data), size)))
    assert heard(model) == [
        ("read", 2, 5),
        ("read", 3, 6),
        ("read", 4, 7),
        ("unscored", 5, 8),
        ("detect", 6, 9),
    ]


def test_noise_and_an_endless_line_are_only_bad_lines(pipe, model):
    pipe(HEADER + GOOD, b"\x00\x81\x00\xff\n", *["9" * LONGEST_LINE] * 3, "\n" + WILD)
    assert heard(model) == [("read", 2, 3), ("read", 3, 4), ("detect", 4, 5)]


def test_json_lines_may_bring_their_keys_in_any_order(pipe, model):
    pipe('{"temp":700,"speed":10,"load":5}\n', "{oops\n", '{"load":5,"speed":10,"temp":790}\n')
    assert heard(model) == [("read", 2, 2), ("detect", 3, 3)]


def test_a_stream_may_have_another_delimiter_and_encoding(pipe, model):
    pipe((HEADER + GOOD + WILD).replace(",", "\t").encode("utf-16"))
    assert heard(model, encoding="utf-16") == [("detect", 2, 3)]


def test_a_stream_without_a_header_is_read_like_its_training_file(pipe, write, tmp_path):
    past = write("past.dat", process(100).to_csv(sep=" ", header=False, index=False))
    tundish.fit(past, detector="svdd", out=tmp_path / "m")
    pipe("790.5 10.1 5.2\n", "700.5 10.1\n", "700.5 10.1 5.2\n")
    assert heard(tmp_path / "m") == [("detect", 1, 1), ("read", 2, 2)]


def test_an_empty_stream_is_an_error(pipe, model):
    pipe()
    with pytest.raises(tundish.TundishError, match="ended before a header"):
        heard(model)


def test_the_models_rules_apply_across_the_stream(pipe, tmp_path):
    columns = {"load": {"type": "number", "max": 8}, "id": {"type": "text", "unique": True}}
    past = process(100).assign(id=[f"P{n}" for n in range(100)])
    tundish.fit(past, {"tundish": 1, "columns": columns}, detector="svdd", out=tmp_path / "m")
    pipe("id," + HEADER, "A," + GOOD, "B,700,10,9\n", "A," + GOOD)
    assert heard(tmp_path / "m") == [("rule", 2, 3), ("rule", 3, 4)]


def test_a_stream_keeps_only_its_latest_rows_but_writes_them_all(
    pipe, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(history, "LATEST_ROWS", 30)
    pipe(HEADER, *[WILD * 40] * 3)
    result = tundish.monitor("-", model, out=tmp_path)
    assert (result.alarms, result.scores.row.tolist()) == (120, list(range(91, 121)))
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 120


def test_an_alarm_is_printed_before_the_next_line_and_sigterm_ends_the_run(model, tmp_path):
    command = [sys.executable, "-m", "tundish", "monitor", "-", "--model", model, "--out", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdin.write((HEADER + WILD).encode())
        running.stdin.flush()
        assert running.stdout.readline().startswith(b"ALARM row 1")
        running.send_signal(signal.SIGTERM)
        assert running.wait(60) == 1
    assert (tmp_path / "report.html").exists()


def test_ewma_catches_a_drift_that_single_rows_mostly_hide(model):
    rows = process(1300, seed=1)
    rows.loc[1000:, "speed"] += 1.5
    plain = tundish.monitor(rows, model).scores.flagged
    smoothed = tundish.monitor(rows, model, ewma=0.1)
    assert smoothed.scores.flagged[:1000].mean() < 0.04
    assert smoothed.scores.flagged[1000:].mean() > 3 * plain[1000:].mean()
    assert next(iter(smoothed.drivers)) == "speed"


def test_ewma_does_not_depend_on_how_the_rows_arrive(pipe, model):
    rows = process(12, seed=1).assign(speed=12.0)
    pipe(*rows.to_csv(index=False).splitlines(keepends=True))
    streamed = tundish.monitor("-", model, ewma=0.3).scores
    pd.testing.assert_frame_equal(streamed, tundish.monitor(rows, model, ewma=0.3).scores)


def test_the_report_charts_each_cluster_and_escapes_names(tmp_path):
    rows = process(300).rename(columns={"load": "<b>load"})
    rows.loc[::2] += [60, 12, 0]
    tundish.fit(rows, detector="dpc_svdd", out=tmp_path / "m")
    rows.loc[5, "<b>load"] = 50
    tundish.monitor(rows, tmp_path / "m", out=tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for part in (
        "Cluster 1",
        "Cluster 2",
        "Decision graph",
        "first two components",
        "&lt;b&gt;load",
    ):
        assert part in page
    assert "<b>load" not in page


def test_a_dead_sensor_is_named(model):
    result = tundish.monitor(process(20).assign(load=np.nan), model)
    assert "Blank, so not watched: load (20 rows)." in str(result)
