"""Use any of pyod's detectors."""

import inspect
import pkgutil
import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import import_module
from typing import Any, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from tundish.contracts.detector import Matrix, Scores, State
from tundish.errors import TundishError
from tundish.plugins.detectors.bulk import fit_bulk, overshoot
from tundish.plugins.detectors.limited import Limited
from tundish.wording import did_you_mean, listing

# Helpers, and models of graphs, sound and text, some of which would download other models.
_NOT_FOR_TABLES = (
    "_",
    "audio",
    "base",
    "combination",
    "embedding",
    "gaal",
    "pyg",
    "sklearn",
    "thr",
)
_HOLD_OUT_THEMSELVES = ("KNN", "LOF", "IForest")
_PROBES = 30

_fitted: dict[int, Any] = {}
"""By the identity of a state's rows, for as long as those live."""
_one_at_a_time = threading.RLock()


class Pyod(Limited):
    """Run a detector from the pyod library.

    A saved model keeps the training rows and the seed, and is fitted again when it is opened.
    """

    name = "pyod"

    model: str = Field(default="KNN", description="Its class in pyod, such as HBOS or ECOD.")
    options: dict[str, JsonValue] = Field(default={}, description="That class's own options.")

    @model_validator(mode="after")
    def _known(self) -> Self:
        takes = inspect.signature(_model_class(self.model)).parameters
        if "contamination" in self.options:
            raise ValueError("Tundish sets the limit, so write `share` in place of contamination")
        for option in self.options:
            if option not in takes:
                raise ValueError(
                    f'{self.model} has no option "{option}".{did_you_mean(option, takes)}'
                    f" It takes {listing(takes, most=40)}"
                )
        return self

    def fit(self, rows: Matrix, seed: int) -> State:
        state = {"rows": rows.copy(), "seed": seed, "bulk": fit_bulk(rows)}
        with self._model(state) as model:
            scores = _finite(model.decision_scores_)
            span = float(np.quantile(scores, 0.99) - np.median(scores)) or 1.0
            return state | {"span": span, "by_batch": _depends_on_batch(model, rows)}

    def score(self, state: State, rows: Matrix) -> Scores:
        if refusal := self.refusal_of_new_rows(state):
            raise TundishError(f"{refusal} This table is too long to learn from whole.")
        with self._model(state) as model:
            return _extended(state, model.decision_function(rows), rows)

    def score_held_out(self, state: State, rows: Matrix, seed: int) -> Scores | None:
        with self._model(state) as model:
            own = state["by_batch"] or type(model).__name__ in _HOLD_OUT_THEMSELVES
            return _extended(state, model.decision_scores_, rows) if own else None

    def quiet_limit(self, state: State, held_out: Scores) -> None:
        return None

    def refusal_of_new_rows(self, state: State) -> str | None:
        if not state["by_batch"]:
            return None
        return (
            f"{self.model}'s score for a row depends on the other rows in its batch,"
            " so it works only on the table that it learns from."
        )

    @contextmanager
    def _model(self, state: State) -> Iterator[Any]:
        """The fitted model. Some keep working data on themselves, so threads take turns."""
        rows = state["rows"]
        with _one_at_a_time, warnings.catch_warnings(), _seeded(state["seed"]):
            warnings.simplefilter("ignore")
            if id(rows) not in _fitted:
                build = _model_class(self.model)
                seeded = "random_state" in inspect.signature(build).parameters
                model = build(**({"random_state": state["seed"]} if seeded else {}) | self.options)
                model.fit(rows.copy())
                _fitted[id(rows)] = model
                weakref.finalize(rows, _fitted.pop, id(rows))
            yield _fitted[id(rows)]


@cache
def _model_class(name: str) -> Any:
    found = pkgutil.iter_modules(import_module("pyod.models").__path__)
    modules = {_plain(m.name): m.name for m in found if not m.name.startswith(_NOT_FOR_TABLES)}
    if _plain(name) not in modules:
        raise ValueError(f'pyod has no model "{name}" for tables.{did_you_mean(name, modules)}')
    try:
        # pyod prints its own advice, and standard output may be carrying a table.
        with redirect_stdout(None):
            module = import_module(f"pyod.models.{modules[_plain(name)]}")
    except ImportError as error:
        raise ValueError(f"{name} needs a package that is not installed ({error})") from error
    for title, member in inspect.getmembers(module, inspect.isclass):
        own = member.__module__ == module.__name__ and hasattr(member, "decision_function")
        if own or (_plain(title) == _plain(name) and hasattr(member, "fit")):
            return member
    raise ValueError(f"pyod's {name} is not a detector")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Some models draw from numpy's global generator, which belongs to the caller."""
    callers = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(callers)


def _depends_on_batch(model: Any, rows: Matrix) -> bool:
    """Whether a few rows score differently alone and among extreme ones."""
    probes = rows[:_PROBES]
    among_others = model.decision_function(np.vstack([probes, probes + 100, probes / 2]))
    try:
        alone = [model.decision_function(row[None].copy())[0] for row in probes[:3]]
    except (ValueError, IndexError, AssertionError, ZeroDivisionError):
        return True
    return not np.allclose(alone, among_others[:3], rtol=1e-6, atol=1e-9, equal_nan=True)


def _finite(scores: Any) -> Scores:
    """Densities of zero give infinite scores, which are still an answer. NaN is not."""
    return np.asarray(scores, dtype=np.float64).ravel().clip(-1e300, 1e300)


def _extended(state: State, scores: Any, rows: Matrix) -> Scores:
    return np.asarray(_finite(scores) + state["span"] * overshoot(state["bulk"], rows))
