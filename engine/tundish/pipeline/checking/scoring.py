"""Hands the rows that passed the rules to the detectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.rule import Scope
from tundish.ruleset.frames import frame_of
from tundish.table.reader import Reader

if TYPE_CHECKING:
    from tundish.detection.model import Model


@dataclass(frozen=True)
class Scorer:
    """Scores one block. It runs on any thread or machine."""

    model: "Model"
    reader: Reader
    """The model's own way to read the table, which is the rules' way if they are its rules."""
    rereads: bool
    trained: bool
    rejects: bool

    def __call__(self, checked: CheckedBlock) -> CheckedBlock:
        reasons = np.where(checked.rejected, 0, -1)
        for mark in self.reader.marks:
            reasons[self.reader.marked(checked.block, mark) & (reasons < 0)] = 1
        scope = self.reader.read(checked.block) if self.rereads else checked.scope
        checked.features = _rows_of(frame_of(scope, self.model.columns), reasons < 0, checked.start)
        checked.judgement = self.model.judge(checked.features, trained=self.trained)
        _use_own_words(checked.judgement.findings, scope)
        scores = checked.judgement.scores
        if len(scores) < checked.rows:
            scores = scores.reindex(pd.RangeIndex(checked.start, checked.start + checked.rows))
            why = pd.array(
                ["rejected by a rule", "not measured, but filled in or synthetic"], "str"
            )
            scores["reason"] = scores["reason"].mask(reasons >= 0, why.take(reasons))
        checked.scores = scores.reset_index(drop=True)
        checked.scores.insert(0, "row", np.arange(checked.rows) + checked.start + 1)
        if self.rejects:
            checked.rejected |= scores["flagged"].to_numpy(dtype=bool, na_value=False)
        return checked


def _use_own_words(findings: pd.DataFrame, scope: Scope) -> None:
    """Open each message with the user's name for the column, not the ruleset's."""
    findings["message"] = [
        scope.called(name) + text[len(name) :] if text.startswith(f"{name} ") else text
        for name, text in zip(findings["column"], findings["message"], strict=True)
    ]


def training_sample(
    blocks: Iterable[CheckedBlock], names: Sequence[str], size: int, seed: int
) -> pd.DataFrame:
    """The rows with the lowest lots. A row's lot depends only on its position and the seed."""
    draw = np.random.default_rng(seed)
    frames, lots, highest = [], np.zeros(0), 1.0
    for checked in blocks:
        drawn = draw.random(checked.rows)
        chosen = ~checked.rejected & (drawn <= highest)
        frames.append(_rows_of(frame_of(checked.scope, names), chosen, checked.start))
        lots = np.append(lots, drawn[chosen])
        if len(lots) > size:
            highest = np.partition(lots, size - 1)[size - 1]
            frames, lots = [pd.concat(frames)[lots <= highest]], lots[lots <= highest]
    return pd.concat(frames) if frames else pd.DataFrame(columns=names)


def _rows_of(frame: pd.DataFrame, chosen: Mask, start: int) -> pd.DataFrame:
    frame.index += start
    return frame if chosen.all() else frame[chosen]
