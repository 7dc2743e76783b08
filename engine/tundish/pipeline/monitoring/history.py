"""Remembers what the result and the report need of the rows that have gone by."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.destination import FINDINGS, findings_frame
from tundish.contracts.outcome import CheckedBlock
from tundish.detection.model import Model
from tundish.results.monitor import Evidence, MonitorResult
from tundish.results.summary import Summary
from tundish.wording import count, listing

LATEST_ROWS = 5000
_MOST_PIECES = 50
_MOST_GROUPS = 8


class History:
    def __init__(self, model: Model, *, endless: bool) -> None:
        self._model = model
        limit = LATEST_ROWS if endless else None
        self._scores, self._findings = _Latest(limit), _Latest(limit)
        self._rows = _Latest(LATEST_ROWS)
        self._drivers: Counter[str] = Counter()
        self._blanks: Counter[str] = Counter()
        self._alarms, self._bad_lines = 0, 0
        self._first_alarm: int | None = None

    def add(self, checked: CheckedBlock, findings: pa.Table) -> None:
        assert checked.scores is not None and checked.features is not None
        flagged = checked.scores["flagged"].to_numpy(dtype=bool, na_value=False)
        if flagged.any():
            self._alarms += int(flagged.sum())
            self._first_alarm = self._first_alarm or checked.start + int(flagged.argmax()) + 1
            self._drivers.update(checked.judgement.findings["column"].value_counts().to_dict())
        unreadable = findings.filter(pc.equal(findings["stage"], "read"))["row"].to_numpy()
        bad = checked.rejected & ~flagged
        bad[unreadable - checked.start - 1] = True
        self._bad_lines += int(np.count_nonzero(bad))
        self._scores.add(checked.scores)
        self._rows.add(scored := checked.features[checked.judgement.scores["score"].notna()])
        self._blanks.update(scored[self._model.encoding.numbers].isna().sum().to_dict())
        if len(findings):
            self._findings.add(findings_frame(findings))

    def result(self, summary: Summary, last: pa.Table, ewma: float | None) -> MonitorResult:
        """`last` holds the findings about the table as a whole."""
        self._findings.add(findings_frame(last if len(last) else FINDINGS.empty_table()))
        empty = pd.DataFrame(columns=["row", "score", "flagged", *["ewma"] * bool(ewma)])
        ok = summary.ok and not self._alarms and (bool(summary.rejected) or not self._bad_lines)
        verdict = {"ok": ok, "notes": summary.notes + self._gaps()}
        return MonitorResult(
            summary=summary.model_copy(update=verdict),
            alarms=self._alarms,
            first_alarm=self._first_alarm,
            bad_lines=self._bad_lines,
            drivers=dict(self._drivers.most_common()),
            scores=self._scores.frame().reset_index(drop=True) if summary.rows else empty,
            findings=self._findings.frame().reset_index(drop=True),
            ewma=ewma,
            evidence=list(self._evidence()) if summary.rows else [],
        )

    def _gaps(self) -> list[str]:
        """A dead sensor raises no alarm, so it must not pass in silence."""
        gaps = [f"{name} ({count(rows, 'row')})" for name, rows in (+self._blanks).most_common()]
        return [f"Blank, so not watched: {listing(gaps, most=5)}."] if gaps else []

    def _evidence(self) -> Iterator[Evidence]:
        model, frame = self._model, self._rows.frame()
        groups = sorted(model.encoding.split(frame).items(), key=lambda item: -len(item[1]))
        for title, members in groups[:_MOST_GROUPS]:
            group, rows = model.groups[title], model.encoding.features(frame.iloc[members])
            for name, detector in model.plugins[0].items():
                yield Evidence(
                    ", ".join(filter(None, [name, title])),
                    detector,
                    group.trained[name].state,
                    rows,
                    frame.index.to_numpy()[members] + 1,
                )


class _Latest:
    """The last `limit` lines of a table that comes in pieces, or all of them."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._pieces: list[pd.DataFrame] = []

    def add(self, piece: pd.DataFrame) -> None:
        self._pieces.append(piece)
        if self._limit and (len(self._pieces) > _MOST_PIECES or len(piece) > self._limit):
            self._pieces = [self.frame()]

    def frame(self) -> pd.DataFrame:
        whole = pd.concat(self._pieces)
        # A slice of Arrow-backed text would keep every earlier piece alive, and `take` does not.
        return (
            whole.take(range(max(len(whole) - self._limit, 0), len(whole)))
            if self._limit
            else whole
        )
