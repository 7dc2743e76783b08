"""The base of a model's parts."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetPydanticSchema
from pydantic_core import core_schema


def _array_of(kind: str) -> GetPydanticSchema:
    def check(value: object) -> object:
        if not (isinstance(value, np.ndarray) and value.dtype.kind == kind and value.ndim):
            raise ValueError("this is not the right kind of array")
        return value

    return GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(check))


Floats = Annotated[NDArray[np.float64], _array_of("f")]
Positions = Annotated[NDArray[np.intp], _array_of("i")]


class Record(BaseModel):
    """Holds only arrays and JSON values, so that it can be saved, and checked when it is read."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
