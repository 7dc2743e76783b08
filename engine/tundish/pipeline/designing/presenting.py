"""Sets candidates out in the table's own terms, each beside the known row most like it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tundish.pipeline.designing.brief import Brief
from tundish.pipeline.designing.judge import Judge
from tundish.pipeline.learning.dataset import Dataset
from tundish.pipeline.learning.encoding import Encoder
from tundish.pipeline.learning.sheet import to_written
from tundish.pipeline.learning.support import closest
from tundish.results.design import Candidate
from tundish.table.units import SAME

# Enough to tell apart the tempers of one alloy, and no more.
_HELD_WEIGHT = 0.02


def headings(data: Dataset, names: Sequence[str]) -> dict[str, str]:
    """Each column's own header, unless that stands for another unit than the frame's."""
    [member] = data.members
    return {n: member.header(n) if to_written(member, n) == SAME else n for n in names}


def describe(
    data: Dataset, brief: Brief, judge: Judge, rows: pd.DataFrame, ratings: pd.DataFrame
) -> list[Candidate]:
    space = judge.space
    held = Encoder.fit(space.known, brief.held, data.categories)
    places = (np.c_[space.place(t), _HELD_WEIGHT * held.encode(t)] for t in (space.known, rows))
    neighbours = space.known.index[closest(*places)[1]]
    answers = {m.study.target.label: m.answers(m.estimate(rows)) for m in judge.models}
    headers = headings(data, list(rows.columns))
    measured = headers | {target.name: target.label for target in brief.targets}
    names = data.frame[brief.grades[0]].dropna() if brief.grades else {}
    return [
        Candidate(
            series=ratings["series"].iloc[at],
            chance=round(float(ratings["chance"].iloc[at]), 2),
            recipe=_cells(rows.iloc[[at]], headers),
            predicted={label: table.to_dict("records")[at] for label, table in answers.items()},
            nearest_row=int(row) + 1,
            nearest_name=str(names.get(row, "")).removesuffix(".0"),
            nearest=_cells(data.frame.iloc[[row]], measured),
        )
        for at, row in enumerate(neighbours)
    ]


def tabulate(candidates: Sequence[Candidate], *, reachable: bool) -> pd.DataFrame:
    lines = []
    for candidate in candidates:
        line = dict(candidate.recipe)
        for target, answer in candidate.predicted.items():
            line |= {target if key == "value" else f"{target}_{key}": answer[key] for key in answer}
            line[f"{target}_filled"] = 1
        line |= {"target_met": int(reachable), "target_chance": candidate.chance}
        if candidate.series:
            line["main_parts"] = candidate.series
        line["nearest_row"] = candidate.nearest_row
        lines.append(line | {"nearest_name": candidate.nearest_name or None})
    table = pd.DataFrame(lines)
    return table if table["nearest_name"].notna().any() else table.drop(columns="nearest_name")


def _cells(row: pd.DataFrame, headers: dict[str, str]) -> dict[str, Any]:
    [cells] = row[list(headers)].to_dict("records")
    return {headers[name]: None if pd.isna(cell) else cell for name, cell in cells.items()}
