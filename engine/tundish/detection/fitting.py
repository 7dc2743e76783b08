"""Fits a detection to a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import Features
from tundish.contracts.plugin import Plugin
from tundish.detection.columns import choose_columns
from tundish.detection.drift import LEAST_ROWS, Drift, clock
from tundish.detection.group import Group
from tundish.detection.model import Model
from tundish.detection.profile import Profile
from tundish.detection.spec import Detection, Detectors
from tundish.errors import TundishError
from tundish.progress import track
from tundish.threads import in_threads

SAMPLE_ROWS = 100_000
"""A larger table is learned from a seeded sample of this size."""
_STALE_SHARE = 0.1


def fit_model(
    frame: pd.DataFrame,
    detection: Detection,
    *,
    seed: int = 0,
    units: Mapping[str, str] | None = None,
    for_new_rows: bool = False,
) -> Model:
    """Learn from typed rows in table order, indexed by their positions in the table."""
    detectors, combiner = detection.plugins()
    encoding = choose_columns(frame, detection, units or {}, for_new_rows=for_new_rows)
    rows, positions = encoding.features(frame), frame.index.to_numpy(dtype=np.intp)
    measured = np.isfinite(rows.numbers).sum(axis=1) > 0
    members = {name: at[measured[at]] for name, at in encoding.split(frame).items()}
    large = {name: at for name, at in members.items() if len(at) >= detection.min_rows}

    allowed = detection.is_default if detection.allow_drift is None else detection.allow_drift
    times = clock(frame) if for_new_rows and allowed else None

    def fit_group(name: str) -> tuple[Group, int]:
        at = large[name]
        group = Group.fit(rows[at], positions[at], detectors, seed)
        if for_new_rows:
            _refuse_unless_reusable(group, detectors)
        combined = group.combine(combiner, group.held_out())
        shift = 1 - float(np.quantile(combined, 1 - detection.share)) if detection.share else 0.0
        drift = None
        if times is not None and len(at) >= LEAST_ROWS:
            order = np.argsort(times[at], kind="stable")
            if _goes_stale(rows[at[order]], combined[order] > 1, detectors, combiner, seed):
                drift = Drift.fit(rows[at[order]])
        flags = int(np.sum(combined + shift > 1))
        return group.model_copy(update={"shift": shift, "drift": drift}), flags

    # Detectors spread one large group over the cores themselves.
    spread = in_threads if max(map(len, large.values()), default=0) < len(frame) / 2 else map
    fitted = list(track(spread(fit_group, large), "Fitting detectors", len(large)))
    choices = {"detectors": list(map(_choice, detectors.values())), "combiner": _choice(combiner)}
    return Model(
        detection=detection.model_copy(update=choices),
        seed=seed,
        encoding=encoding,
        groups={name: group for name, (group, _) in zip(large, fitted, strict=True)},
        too_small={name: len(at) for name, at in members.items() if name not in large},
        profile=Profile.fit(rows, large),
        flagged_share=sum(flags for _, flags in fitted) / max(sum(map(len, large.values())), 1),
    )


def _goes_stale(
    rows: Features, flagged: NDArray[np.bool_], detectors: Detectors, combiner: Combiner, seed: int
) -> bool:
    """Whether a model of either half of the history flags far more of the other than is right."""
    later = np.arange(len(rows)) >= len(rows) // 2
    for taught in (~later, later):
        if not np.isnan(rows.numbers[taught]).all():
            half = Group.fit(rows[taught], np.flatnonzero(taught), detectors, seed)
            alarms = half.combine(combiner, half.score(detectors, rows[~taught], None)) > 1
            if alarms.mean() > flagged[~taught].mean() + _STALE_SHARE:
                return True
    return False


def _refuse_unless_reusable(group: Group, detectors: Detectors) -> None:
    for name, detector in detectors.items():
        if refusal := detector.refusal_of_new_rows(group.trained[name].state):
            raise TundishError(f'The detector "{name}" cannot judge new rows: {refusal}')


def _choice(plugin: Plugin) -> dict[str, Any]:
    return {plugin.name: plugin.model_dump(mode="json", by_alias=True)}
