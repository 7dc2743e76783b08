"""Turns a block's findings into one notice for each row."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

from tundish.contracts.outcome import CheckedBlock
from tundish.results.monitor import Alarm


def alarms_of(checked: CheckedBlock, findings: pa.Table) -> list[Alarm]:
    """In row order, with the rows that went unscored for no reason that a finding gives."""
    told: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for finding in findings.select(
        ["row", "line", "column", "stage", "severity", "message"]
    ).to_pylist():
        if finding["severity"] != "accepted":
            told[finding["row"]].append(finding)
    alarms = [
        Alarm(
            row,
            lines[0]["line"],
            "detect" if lines[-1]["stage"] == "detect" else lines[0]["stage"],
            list(dict.fromkeys(line["column"] for line in lines if line["column"])),
            [line["message"] for line in lines],
        )
        for row, lines in told.items()
    ]
    assert checked.scores is not None
    reasons = checked.scores["reason"]
    if len(unscored := np.flatnonzero(reasons.notna().to_numpy() & ~checked.rejected)):
        places = zip(unscored + checked.start + 1, checked.lines(unscored), strict=True)
        alarms += [
            Alarm(int(row), int(line), "unscored", [], [why])
            for (row, line), why in zip(places, reasons.iloc[unscored], strict=True)
            if row not in told
        ]
    return sorted(alarms, key=lambda alarm: alarm.row)
