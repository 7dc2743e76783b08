"""What a run is to do: its ruleset and its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tundish.contracts.format import Layout, Source
from tundish.ruleset.loading import Rules, load_ruleset
from tundish.ruleset.model import RulesetSpec
from tundish.ruleset.ruleset import Ruleset
from tundish.table.sources import open_source

if TYPE_CHECKING:
    from tundish.detection.model_file import SavedModel


@dataclass(frozen=True)
class Plan:
    """What to run, known before any data is read."""

    ruleset: Ruleset
    saved: "SavedModel | None" = None
    model_ruleset: Ruleset | None = None
    paths: Sequence[Path] = ()

    @classmethod
    def of(cls, rules: Rules | None = None, model: str | Path | None = None) -> "Plan":
        if model is None:
            ruleset = _no_rules() if rules is None else load_ruleset(rules)
            return cls(ruleset, paths=ruleset.paths)
        from tundish.detection.model_file import load_model

        saved = load_model(model)
        own = load_ruleset(saved.ruleset) if saved.ruleset else _no_rules()
        ruleset = own if rules is None else load_ruleset(rules)
        return cls(ruleset, saved, own, [Path(model), *ruleset.paths])

    def open(self, data: Any, sheet: str | None = None, encoding: str | None = None) -> Source:
        read = self.ruleset.spec.read
        layout = Layout(sheet or read.sheet, encoding or read.encoding, read.delimiter, read.header)
        source = open_source(data, layout)
        # No output may replace a ruleset or a model either. The table's own files stay first.
        source.paths = [*source.paths, *self.paths]
        return source


def _no_rules() -> Ruleset:
    return Ruleset(RulesetSpec.model_validate({"tundish": 1, "detect": {}}))
