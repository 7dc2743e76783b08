"""The promises that several kinds of plugin make."""

import zipfile
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tundish.contracts.detector import State
from tundish.contracts.format import Positions
from tundish.detection.archive import read_arrays, read_manifest, write_archive

SEED = 7


@dataclass(frozen=True)
class Trial:
    """A scratch folder, and what the caller gave beside the plugin."""

    folder: Path
    data: Any
    ruleset: Mapping[str, Any]
    arguments: Sequence[str]


def require(holds: object, promise: str) -> None:
    if not holds:
        raise AssertionError(f"{promise}.")


def same(one: Any, other: Any) -> bool:
    """Equal all the way down, but for the last digits, which depend on the order of a sum."""
    if is_dataclass(one) and is_dataclass(other):
        return same(vars(one), vars(other))
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, pd.DataFrame | pd.Series | pa.Array):
        return bool(one.equals(other))
    if np.asarray(one).dtype.kind == "f" and np.shape(one) == np.shape(other):
        return bool(np.allclose(one, other, rtol=1e-6, atol=1e-9, equal_nan=True))
    return bool(np.array_equal(one, other))


def called(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """The answer of a method that leaves its arguments alone."""
    given = deepcopy(arguments)
    answer = method(*given)
    require(same(arguments, given), f"`{name}` must not change its input")
    return answer


def repeated(name: str, method: Callable[..., Any], *arguments: Any) -> Any:
    """The answer of a method that also gives it every time."""
    first, second = (called(name, method, *arguments) for _ in range(2))
    require(
        same(first, second),
        f"`{name}` must give the same answer for the same input and seed",
    )
    return first


def require_independent_rows(name: str, answer: Callable[[Positions], Any], rows: int) -> None:
    """`answer` gives an array with an entry for each of the rows at those positions."""
    everything = np.arange(rows)
    whole = answer(everything)
    batches = {
        "the order of the rows": np.random.default_rng(SEED).permutation(rows),
        "the other rows in the batch": everything[: rows // 3],
        "the size of the batch": everything[-1:],
    }
    for what, chosen in batches.items():
        require(
            same(answer(chosen), whole[chosen]),
            f"what `{name}` gives for a row must not depend on {what}",
        )


def require_finite(name: str, answer: Any, shape: tuple[int, ...]) -> None:
    require(np.shape(answer) == shape, f"`{name}` must give shape {shape}, not {np.shape(answer)}")
    require(np.isfinite(answer).all(), f"`{name}` must not give NaN or infinity")


def reloaded(state: State, folder: Path) -> Any:
    """The state as it comes back from a model file."""
    try:
        write_archive(state, folder / "state")
    except ValueError as error:
        raise AssertionError(f"its state must survive saving, but {error}.") from error
    with zipfile.ZipFile(folder / "state") as archive:
        return read_arrays(read_manifest(archive), archive)
