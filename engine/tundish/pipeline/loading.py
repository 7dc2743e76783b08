"""Reads a whole table for the jobs that learn from one."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tundish.contracts.format import Mask, Source
from tundish.contracts.outcome import CheckedBlock
from tundish.contracts.values import Note
from tundish.errors import TundishError
from tundish.pipeline.checking.plan import Plan
from tundish.pipeline.checking.run import Run
from tundish.ruleset.frames import frame_of
from tundish.ruleset.loading import Rules
from tundish.ruleset.ruleset import Ruleset
from tundish.table.conventions import Conventions
from tundish.table.marks import SYNTHETIC
from tundish.table.reader import Reader


@dataclass(frozen=True)
class Table:
    """Every row, typed, with what the rules made of it."""

    source: Source
    reader: Reader
    ruleset: Ruleset | None
    blocks: Sequence[CheckedBlock]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def paths(self) -> Sequence[Path]:
        """The files that were read, which no output may replace."""
        return self.source.paths

    @property
    def notes(self) -> Sequence[str]:
        return self.reader.notes

    @property
    def conventions(self) -> Conventions:
        return self.reader.conventions

    @property
    def units(self) -> Mapping[str, str]:
        return self.reader.vocabulary.units

    @property
    def groups(self) -> Mapping[str, Sequence[str]]:
        return self.reader.vocabulary.groups

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each column of `frame` stands in `written`. Derived ones stand nowhere."""
        return {name: binding.position for name, binding in self.reader.bindings.items()}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """In the ruleset's names and units, with derived columns. Unreadable cells are blank."""
        frames = [frame_of(checked.scope, self.reader.names) for checked in self.blocks]
        frame = pd.concat(frames, ignore_index=True)
        return frame if self.trusted.all() else frame.mask(pd.Series(~self.trusted), axis="index")

    @cached_property
    def written(self) -> pd.DataFrame:
        """The cells as they were given, under their own headers."""
        return pd.concat([checked.block.frame() for checked in self.blocks], ignore_index=True)

    @cached_property
    def trusted(self) -> Mask:
        """The rows whose cells line up with the header."""
        each = (np.ones(b.rows, bool) if b.trusted is None else b.trusted for b in self.blocks)
        return np.concatenate(list(each))

    @cached_property
    def rejected(self) -> Mask:
        return np.concatenate([checked.rejected for checked in self.blocks])

    @cached_property
    def synthetic(self) -> Mask:
        return self._marked(SYNTHETIC)

    def filled(self, name: str) -> Mask:
        """The cells that `complete` filled in."""
        return self._marked(self.reader.vocabulary.labels.get(name, name))

    def unreadable(self, name: str) -> Mask:
        return np.concatenate([one.scope[name].noted(Note.UNREADABLE) for one in self.blocks])

    def column(self, text: str) -> str:
        """The name in `frame` of the column that a user means."""
        return self.reader.column(text, self.source)

    def _marked(self, mark: str) -> Mask:
        if mark not in self.reader.marks:
            return np.zeros_like(self.rejected)
        return np.concatenate([self.reader.marked(one.block, mark) for one in self.blocks])


def load(
    data: Any,
    *,
    rules: Rules | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ignore: Iterable[str] = (),
    conventions: Mapping[str, Any] | None = None,
) -> Table:
    """Read a path or a DataFrame. The rules run; no detector does."""
    plan = Plan.of(rules)
    with closing(plan.open(data, sheet, encoding)) as source:
        run = Run(source, plan, ignore=ignore, every_column=True, conventions=conventions)
        blocks = [checked for checked in run.blocks("Reading") if checked.rows]
    if not blocks:
        raise TundishError(f"{source.name} has no rows.")
    for checked in blocks:
        # Nothing learns from a date that no ruleset declares.
        run.checker.insist_on_values(checked, every_date=False)
    return Table(source, run.reader, None if rules is None else plan.ruleset, blocks)
