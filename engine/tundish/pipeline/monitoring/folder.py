"""Writes the files of `monitor --out`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tundish.contracts.destination import FINDINGS
from tundish.contracts.plugin import answering
from tundish.contracts.report import Report
from tundish.registry import installed
from tundish.results.monitor import MonitorResult
from tundish.table.appending import CsvAppender
from tundish.table.outputs import SUMMARY, Outputs


@dataclass(frozen=True)
class Folder:
    outputs: Outputs
    scores: CsvAppender
    findings: CsvAppender

    def finish(self, result: MonitorResult) -> None:
        for report in _reports():
            with answering(report):
                report().write(result, self.outputs.path(report.file_name))
        result.summary.files = [*self.outputs.names, SUMMARY]
        text = result.summary.model_dump_json(indent=2)
        self.outputs.path(SUMMARY).write_text(f"{text}\n", "utf-8")


@contextmanager
def open_folder(path: Path, inputs: Sequence[Path]) -> Iterator[Folder]:
    names = ["scores.csv", "findings.csv", SUMMARY, *(one.file_name for one in _reports())]
    with (
        Outputs(path, inputs, names) as outputs,
        closing(CsvAppender(outputs.path("scores.csv"), for_excel=False)) as scores,
        closing(CsvAppender(outputs.path("findings.csv"), for_excel=True)) as findings,
    ):
        findings.write(FINDINGS.empty_table())
        yield Folder(outputs, scores, findings)


def _reports() -> list[type[Report[MonitorResult]]]:
    reports: list[type[Report[MonitorResult]]] = installed().of(Report)
    return [report for report in reports if report.job == "monitor"]
