"""The result of a check."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from tundish.contracts.destination import Destination, findings_frame
from tundish.errors import DataFailedError
from tundish.registry import installed
from tundish.results.summary import Summary
from tundish.wording import count, listing

_RULES_SHOWN = 8


class Rows(ABC):
    """What a check kept of its table. Each part is built only when it is asked for."""

    @abstractmethod
    def split(self, *, rejected: bool) -> pd.DataFrame: ...

    @abstractmethod
    def tidy(self) -> pd.DataFrame: ...

    @abstractmethod
    def scores(self) -> pd.DataFrame | None: ...

    @abstractmethod
    def findings(self, summary: Summary) -> pa.Table: ...

    @abstractmethod
    def examples(self) -> list[dict[str, Any]]:
        """The first findings of each rule and of the detectors."""

    @abstractmethod
    def replay(self, destination: Destination, summary: Summary) -> None: ...


@dataclass(repr=False)
class CheckResult:
    summary: Summary
    _rows: Rows
    out: str | None = None

    @property
    def ok(self) -> bool:
        return self.summary.ok

    @cached_property
    def passed(self) -> pd.DataFrame:
        """The rows with no error, as they were given."""
        return self._rows.split(rejected=False)

    @cached_property
    def rejected(self) -> pd.DataFrame:
        return self._rows.split(rejected=True)

    @cached_property
    def tidy(self) -> pd.DataFrame:
        """The passed rows, typed, in the ruleset's names and units, with the derived columns."""
        return self._rows.tidy()

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The lines of findings.csv."""
        return findings_frame(self._rows.findings(self.summary))

    @cached_property
    def scores(self) -> pd.DataFrame | None:
        """The lines of scores.csv, if detectors ran."""
        return self._rows.scores()

    def raise_if_failed(self) -> Self:
        """Raise DataFailedError, with the summary as its message, unless the data passed."""
        if not self.ok:
            raise DataFailedError(str(self))
        return self

    def write_report(self, path: str | Path, report: str = "html") -> None:
        installed().create("report", report).write(self, Path(path))

    def replay(self, destination: Destination) -> None:
        with destination:
            self._rows.replay(destination, self.summary)
            destination.finish(self)

    def __str__(self) -> str:
        sections = [
            "\n".join(lines) for lines in (self._failures(), self._detection(), self._asides())
        ]
        return "\n\n".join(filter(None, [self.summary.verdict, *sections]))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        verdict, _, details = map(html.escape, str(self).partition("\n"))
        colour = "#1a7f37" if self.ok else "#c62828"
        body = f'<pre style="white-space:pre-wrap">{details}</pre>'
        return f'<b style="color:{colour}">{verdict}</b>{body}'

    @cached_property
    def _examples(self) -> list[dict[str, Any]]:
        return self._rows.examples()

    def _failures(self) -> Iterator[str]:
        yield from (
            f"{one.severity}: {one.message}" for one in self.summary.table_findings[:_RULES_SHOWN]
        )
        if (more := len(self.summary.table_findings) - _RULES_SHOWN) > 0:
            yield f"... and {more:,} more about the whole table."
        examples = {
            line["rule"]: line for line in reversed(self._examples) if line["stage"] != "detect"
        }
        broken = [item for item in self.summary.rules.items() if item[0] in examples]
        broken.sort(key=lambda item: (-item[1].errors, item[1].accepted - item[1].failed))
        suggested = set()
        for name, rule in broken[:_RULES_SHOWN]:
            levels = {"error": rule.errors, "warning": rule.failed - rule.errors - rule.accepted}
            sizes = [count(rows, level) for level, rows in levels.items() if rows]
            sizes += [f"{rule.accepted:,} accepted"] if rule.accepted else []
            yield f"{name}: {listing(sizes)}"
            line = examples[name]
            yield _example(line)
            if line["suggestion"] and line["row"] not in suggested:
                suggested.add(line["row"])
                yield f"    perhaps {line['suggestion']}"
        if rest := broken[_RULES_SHOWN:]:
            yield f"Also failed: {listing(f'{name} ({rule.failed:,})' for name, rule in rest)}."

    def _detection(self) -> Iterator[str]:
        if self.summary.detection and self.summary.rows:
            yield str(self.summary.detection)
            for line in (line for line in self._examples if line["stage"] == "detect"):
                yield _example(line)

    def _asides(self) -> Iterator[str]:
        summary = self.summary
        yield from summary.notes
        if summary.unmatched_headers:
            yield f"Not in the ruleset: {listing(summary.unmatched_headers, most=8)}."
        if summary.idle_rules and summary.rows:
            yield f"Rules that judged no row: {listing(summary.idle_rules, most=8)}."
        if summary.files:
            yield f"Wrote {listing(summary.files)} to {self.out}."


def _example(line: dict[str, Any]) -> str:
    key = f" ({line['key']})" if line.get("key") else ""
    # A cell's control characters must not reach the terminal.
    text = "".join(char if char.isprintable() else " " for char in f"{key}: {line['message']}")
    return f"  row {line['row']:,}{text}"
