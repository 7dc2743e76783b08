"""The base of a model's parts."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetPydanticSchema
from pydantic_core import core_schema

_ARRAY = GetPydanticSchema(lambda _, __: core_schema.is_instance_schema(np.ndarray))
Floats = Annotated[NDArray[np.float64], _ARRAY]
Positions = Annotated[NDArray[np.intp], _ARRAY]


class Record(BaseModel):
    """Holds only arrays and JSON values, so that it can be saved, and checked when it is read."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
