"""A loaded ruleset: checked for mistakes, with everything that it refers to read in."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tundish.contracts.rule import BaseRule
from tundish.ruleset.document import Place, Section, place_of
from tundish.ruleset.model import AcceptSpec, ColumnSpec, RulesetSpec, RuleSpec
from tundish.ruleset.scope import Vocabulary

if TYPE_CHECKING:
    import pandas as pd
    from pandera.pandas import DataFrameSchema


@dataclass(frozen=True)
class NamedRule:
    """A check, and how the ruleset applies it."""

    name: str
    check: BaseRule
    spec: RuleSpec
    place: Place
    inputs: Sequence[str] = ()
    """The declared columns that it reads, even through derived ones. Those of `when` come last."""
    column: str | None = None
    """The column whose entry it stands for, if it does."""
    unless: Sequence["NamedRule"] = ()
    accepted: Sequence[AcceptSpec] = ()

    @property
    def stage(self) -> str:
        return "read" if self.check.name == "readable" else "rule"


@dataclass(frozen=True)
class Ruleset:
    spec: RulesetSpec
    columns: Mapping[str, ColumnSpec] = field(default_factory=dict)
    """Those declared, and the parts of groups."""
    rules: Sequence[NamedRule] = ()
    vocabulary: Vocabulary = field(default_factory=lambda: Vocabulary({}))
    document: Section = field(default_factory=Section)
    """Plain values with parents merged and sheets read in. `load_ruleset` takes it back."""
    paths: Sequence[Path] = ()
    implied: Sequence[str] = ()
    """The columns that rules use without declaring them. Their types come from that use."""

    @property
    def name(self) -> str:
        return self.spec.name

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(json.dumps(self.document).encode()).hexdigest()

    def place(self, *path: Any) -> Place:
        """Where something stands, such as `place("columns", "Si", "max")`."""
        return place_of(self.document, path, Place(self.name))

    @cached_property
    def schema(self) -> "DataFrameSchema":
        """The rules as a pandera schema, for the frame that `prepare` gives."""
        from tundish.ruleset.schema import schema_of

        return schema_of(self)

    def prepare(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """The table typed, under the ruleset's names and in its units."""
        from tundish.ruleset.schema import prepare

        return prepare(self, table)
