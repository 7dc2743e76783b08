"""The contract of reports."""

import zipfile
from pathlib import Path
from typing import Any

import tundish
from tundish.contracts.report import Report
from tundish.testing.promises import Trial, require
from tundish.testing.samples import MARKUP, faulty_heats, heats

_JOBS = ("check", "monitor", "mine", "complete", "predict", "design")


def check_report(report: Report[Any], trial: Trial) -> None:
    require(getattr(report, "job", None) in _JOBS, f"its `job` must be one of {', '.join(_JOBS)}")
    result = _result_of(report.job, trial.folder)
    before, contents = str(result), []
    for attempt in ("first", "second"):
        (folder := trial.folder / attempt).mkdir()
        report.write(result, path := folder / report.file_name)
        require(list(folder.iterdir()) == [path], "`write` must make the one file that it is given")
        contents.append(_content(path))
    require(str(result) == before, "`write` must not change the result")
    require(contents[0], "its file must not be empty")
    require(contents[0] == contents[1], "the same result must give the same file")
    if path.suffix in (".html", ".xml", ".svg"):
        require(MARKUP.encode() not in contents[0], "it must escape the text of the user's table")


def _result_of(job: str, folder: Path) -> Any:
    """A real result, from a table that has markup in a header and in a cell."""
    table = heats()[["Si", "Mg", "temp", "pressure", "sound"]].rename(columns={"Si": MARKUP})
    if job == "check":
        columns = {"process": {"type": "text", "values": ["liquid"]}, "temp": {"type": "number"}}
        detect = {"detectors": ["boxplot"]}
        return tundish.check(faulty_heats(), {"tundish": 1, "columns": columns, "detect": detect})
    if job == "monitor":
        tundish.fit(table, detector="boxplot", out=folder / "model")
        return tundish.monitor(table.assign(temp=table["temp"].cummax() + 20), folder / "model")
    if job == "mine":
        return tundish.mine(table, label="sound")
    table = table.drop(columns="sound")
    if job == "design":
        return tundish.design(table, want="pressure > 90", completer="knn")
    gappy = table.assign(pressure=table["pressure"][:70])
    if job == "predict":
        return tundish.predict(gappy[70:], train=gappy[:70], target="pressure", completer="knn")
    return tundish.complete(gappy, target="pressure", completer="knn", repeats=1)


def _content(path: Path) -> bytes:
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        # A workbook's properties hold the time of writing.
        return b"".join(archive.read(n) for n in archive.namelist() if not n.startswith("docProps"))
