"""Writes a check's files into a folder, or its passed rows to standard output."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa

from tundish.contracts.destination import FINDINGS, CheckReport, Destination
from tundish.contracts.format import Format, Source
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.plugin import answering
from tundish.errors import TundishError
from tundish.registry import installed
from tundish.results.check import CheckResult
from tundish.table.appending import CsvAppender
from tundish.table.outputs import SUMMARY, Outputs
from tundish.wording import listing

Tidy = Callable[[CheckedBlock], pd.DataFrame]


class Folder(Destination):
    def __init__(self, folder: Path, inputs: Sequence[Path], reports: Sequence[str] = ()) -> None:
        kinds = installed().of(CheckReport)
        names = dict.fromkeys([*(kind.name for kind in kinds if kind.always), *reports])
        self._reports: list[CheckReport] = [installed().create("report", name) for name in names]
        if foreign := [one.name for one in self._reports if not isinstance(one, CheckReport)]:
            choices = listing((kind.name for kind in kinds), "or")
            raise TundishError(f'"{foreign[0]}" is not a report on a check. Choose {choices}.')
        suffixes = {".csv", *(suffix for one in installed().of(Format) for suffix in one.suffixes)}
        earlier = [f"{stem}{suffix}" for stem in ("passed", "rejected") for suffix in suffixes]
        earlier += ["findings.csv", "scores.csv", "tidy.csv", SUMMARY]
        self._outputs = Outputs(folder, inputs, earlier + [kind.file_name for kind in kinds])
        self._appenders: dict[str, CsvAppender] = {}
        self.tidy: Tidy | None = None

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._stack.enter_context(self._outputs)
        self._files = self._stack.enter_context(ExitStack())
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._stack.__exit__(kind, error, trace)  # type: ignore[arg-type]

    def begin(self, source: Source) -> None:
        self._outputs.protect(source.paths)
        self._passed, self._rejected = (
            self._files.enter_context(
                closing(source.copier(self._outputs.path(stem + source.suffix)))
            )
            for stem in ("passed", "rejected")
        )
        self._append("findings.csv", FINDINGS.empty_table())
        self._watchers: list[tuple[CheckReport, Destination]] = []
        for report in self._reports:
            with answering(report):
                watcher = report.watch(self._outputs.path(report.file_name))
                self._watchers.append((report, self._stack.enter_context(watcher)))
        for report, watcher in self._watchers:
            with answering(report):
                watcher.begin(source)

    def rows(self, checked: CheckedBlock) -> None:
        self._passed.write(checked.block, ~checked.rejected)
        self._rejected.write(checked.block, checked.rejected)
        if checked.scores is not None:
            self._append("scores.csv", checked.scores)
        if self.tidy:
            self._append("tidy.csv", self.tidy(checked))
        for report, watcher in self._watchers:
            with answering(report):
                watcher.rows(checked)

    def findings(self, findings: pa.Table) -> None:
        self._append("findings.csv", findings)
        for report, watcher in self._watchers:
            with answering(report):
                watcher.findings(findings)

    def finish(self, result: CheckResult) -> None:
        self._files.close()
        for report, watcher in self._watchers:
            with answering(report):
                watcher.finish(result)
        result.out = str(self._outputs.folder)
        result.summary.files = [*self._outputs.names, SUMMARY]
        self._outputs.path(SUMMARY).write_text(
            result.summary.model_dump_json(indent=2) + "\n", "utf-8"
        )

    def _append(self, name: str, table: pa.Table | pd.DataFrame) -> None:
        if name not in self._appenders:
            appender = CsvAppender(self._outputs.path(name), for_excel=name == "findings.csv")
            self._appenders[name] = self._files.enter_context(closing(appender))
        self._appenders[name].write(table)


class StandardOutput(Destination):
    """The passed rows stream out, so only the exit code says whether they were all written."""

    def __init__(self) -> None:
        self._files = ExitStack()

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._files.close()

    def begin(self, source: Source) -> None:
        self._passed = self._files.enter_context(closing(source.copier(Path("-"))))

    def rows(self, checked: CheckedBlock) -> None:
        self._passed.write(checked.block, ~checked.rejected)
