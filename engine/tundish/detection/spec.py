"""The `detect` section of a ruleset."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from tundish.contracts.combiner import Combiner
from tundish.contracts.detector import BaseDetector
from tundish.detection.default import COMBINER, DETECTORS
from tundish.errors import TundishError
from tundish.registry import Choice, installed

Detectors = dict[str, BaseDetector[Any]]
"""By the name that each goes by in scores, findings and weights."""


class Detection(BaseModel):
    """Which detectors look for unusual rows, in which columns, and how they agree on a verdict."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    columns: list[str] | None = Field(
        default=None, min_length=1, description="The columns to use. By default, every usable one."
    )
    ignore: list[str] = Field(default=[], description="Columns to leave out.")
    categories: list[str] = Field(
        default=[], description="Columns of numbers that are codes, not quantities."
    )
    by: str | list[str] = Field(
        default=[], description="Fit a model for each value of this column, or of these columns."
    )
    detectors: list[Choice] = Field(
        default=DETECTORS, min_length=1, description="Each a name, or {name: {option: value}}."
    )
    combiner: Choice | None = Field(
        default=None,
        description="How their verdicts become one. By default, listed detectors vote by majority.",
    )
    severity: Literal["warning", "error"] = Field(
        default="warning", description="With `error`, flagged rows are rejected."
    )
    share: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="Flag this share of the training rows, however clean they are.",
    )
    allow_drift: bool | None = Field(
        default=None,
        description="Let a fitted model excuse what its dated history shows to be drift."
        " By default, only the default detection does.",
    )
    min_rows: int = Field(default=10, ge=5, description="A smaller group is not modelled.")

    @property
    def grouping(self) -> list[str]:
        return [self.by] if isinstance(self.by, str) else self.by

    @property
    def is_default(self) -> bool:
        return self.detectors == DETECTORS

    def using(self, detectors: Choice | Sequence[Choice]) -> Self:
        """The same detection with other detectors, which vote, unless none is given."""
        chosen = list(detectors) if isinstance(detectors, list | tuple) else [detectors]
        return self.model_copy(update={"detectors": chosen, "combiner": None}) if chosen else self

    def plugins(self) -> tuple[Detectors, Combiner]:
        """Build the detectors and the combiner, or say what is wrong with them."""
        built = [installed().create("detector", choice) for choice in self.detectors]
        names = [detector.name for detector in built]
        detectors = {
            name if names.count(name) == 1 else f"{name}_{names[:place].count(name) + 1}": detector
            for place, (name, detector) in enumerate(zip(names, built, strict=True))
        }
        unstated = COMBINER if self.is_default else "vote"
        combiner = installed().create("combiner", self.combiner or unstated)
        if objection := combiner.objection(list(detectors)):
            raise TundishError(f'The combiner "{combiner.name}" cannot be used. {objection}')
        return detectors, combiner
