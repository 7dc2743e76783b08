"""Tables in which it is known which rows are wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.format import Mask
from tundish.detection.columns import choose_columns
from tundish.detection.fitting import SAMPLE_ROWS
from tundish.detection.spec import Detection
from tundish.errors import TundishError
from tundish.pipeline.evaluation.labels import wrong_by_label
from tundish.pipeline.evaluation.planting import plant
from tundish.pipeline.loading import Table, load
from tundish.ruleset.model import ReadSpec
from tundish.wording import listing


@dataclass(frozen=True)
class Case:
    frame: pd.DataFrame
    faults: NDArray[np.str_]
    """The kind of error in each row, or "" for a sound one."""
    rejected: Mask | None
    """By the rules, if there are any."""
    truth: str


def labelled_case(table: Table, label: str, bad: Sequence[object], seed: int) -> Case:
    name = table.column(label)
    rows = _measured(table, table.frame[name].notna().to_numpy(), seed)
    frame = table.frame.iloc[rows].reset_index(drop=True)
    wrong, labels = wrong_by_label(frame[name], bad)
    return Case(
        frame,
        np.where(wrong, "labelled", ""),
        table.rejected[rows] if _has_rules(table) else None,
        f"those where {name} is {listing(labels, 'or')}",
    )


def planted_cases(
    table: Table, detection: Detection, kinds: Sequence[str], rate: float, seeds: Sequence[int]
) -> Iterator[Case]:
    """Damaged copies of the rows that pass the rules."""
    clean = table.frame.iloc[_measured(table, ~table.rejected, seeds[0])].reset_index(drop=True)
    if len(clean) < detection.min_rows:
        raise TundishError(
            f"{table.name}: errors are planted in rows that pass the rules. It takes"
            f" {detection.min_rows} of them, and there are {len(clean)}."
        )
    used = choose_columns(clean, detection, table.units, for_new_rows=False).numbers
    columns = [name for name in used if name in table.positions and clean[name].nunique() > 1]
    if not columns:
        raise TundishError(f"{table.name} has no column of measurements to plant errors in.")
    for seed in seeds:
        damaged, faults = plant(clean, columns, kinds, rate, seed)
        if not (faults != "").any():
            raise TundishError(f"{table.name}: no {listing(kinds, 'or')} would stand out in it.")
        damaged, rejected = _rechecked(table, damaged)
        # Untouched rows have passed already, as they were written.
        caught = rejected & (faults != "") if _has_rules(table) else None
        yield Case(damaged, faults, caught, "given a simulated error")


def _has_rules(table: Table) -> bool:
    return bool(table.ruleset and table.ruleset.rules)


def _measured(table: Table, among: Mask, seed: int) -> NDArray[np.intp]:
    """The positions of real rows, no more of them than a model learns from."""
    made_up = np.any([table.synthetic, *map(table.filled, table.positions)], axis=0)
    rows = np.flatnonzero(among & ~made_up)
    return np.sort(np.random.default_rng(seed).permutation(rows)[:SAMPLE_ROWS])


def _rechecked(table: Table, damaged: pd.DataFrame) -> tuple[pd.DataFrame, Mask]:
    """The damaged rows with their derived columns worked out again, and the rules' verdict."""
    if table.ruleset is None:
        return damaged, np.zeros(len(damaged), dtype=bool)
    # The values are typed and converted by now, so what the ruleset says of the file is moot.
    spec = table.ruleset.spec.model_copy(
        update={"read": ReadSpec.model_validate({"shares": "percent"})}
    )
    again = load(
        damaged[[name for name in damaged if name in table.positions]],
        rules=replace(table.ruleset, spec=spec),
        ignore=table.reader.ignored,
    )
    derived = [name for name in damaged if name not in table.positions]
    return damaged.assign(**again.frame[derived]), again.rejected
