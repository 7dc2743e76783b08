"""The options of a mining run."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tundish.errors import TundishError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    min_support: float = Field(gt=0, le=1)
    min_confidence: float = Field(gt=0, le=1)
    max_conditions: int = Field(ge=1, le=12)
    max_rules: int = Field(ge=1, le=1000)
    bins: Literal["outcome", "width", "quantile"]
    bin_count: int = Field(ge=2, le=100)
    seed: int = Field(ge=0)

    @classmethod
    def checked(cls, **options: Any) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            faults = (
                f"--{str(fault['loc'][0]).replace('_', '-')} is {fault['input']}, but"
                f" {fault['msg'].replace('Input', 'it')}."
                for fault in error.errors()
            )
            raise TundishError("\n".join(faults)) from None
