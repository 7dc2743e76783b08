"""A sphere in the coordinates of a diffusion map (Wang and others' DM-SVDD)."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from tundish.contracts.detector import BLANK, Features, Matrix, State, TableDetector
from tundish.plugins.detectors.spheres.base import SphereDetector, two_columns
from tundish.plugins.detectors.spheres.limits import wild_rows
from tundish.plugins.numerics.blas import one_blas_thread
from tundish.plugins.numerics.components import leading, project, whitening
from tundish.plugins.numerics.diffusion import diffusion_map, embed
from tundish.plugins.numerics.gaussian import Vector

_PCA_VARIANCE = 0.85
_MOST_LABELS = 30
_FARTHEST = 1e12


class DmSvdd(SphereDetector[Features], TableDetector):
    """Unfold numbers and categories with a diffusion map, and score a row by its D² there.

    A row's distance from the training rows is one more coordinate, so a far row is unusual.
    """

    name = "dm_svdd"

    map: Literal["mahalanobis", "euclidean", "pca"] = Field(
        default="mahalanobis",
        description="The map's distance between numbers, or `pca` for principal components"
        " instead of a map. `euclidean` and `pca` are the paper's baselines.",
    )
    neighbours: int = Field(default=10, ge=2, le=200, description="Each row's links in the graph.")
    dimensions: int = Field(default=5, ge=1, le=50, description="The coordinates that are kept.")

    @one_blas_thread()
    def fit(self, rows: Features, seed: int) -> State:
        sound = ~wild_rows(_numbers(_learn_columns(rows), rows))
        description, held_out = self.describe(rows, sound, sound)
        state = {"descriptions": [description], "held_out": held_out}
        return self.add_picture(state, rows, np.where(sound, 0, -1))

    def learn_space(self, rows: Features) -> tuple[Any, Matrix]:
        space = _learn_columns(rows)
        if self.map == "mahalanobis":
            space["whitening"] = whitening(_numbers(space, rows))
        points = _encode(space, rows)
        if self.map == "pca":
            space["components"] = leading(points, _PCA_VARIANCE)
            return space, project(space["components"], points)
        space["map"], placed, remoteness = diffusion_map(points, self.neighbours, self.dimensions)
        usual, high = np.quantile(remoteness, [0.5, 0.9])
        space["usual"] = float(usual)
        space["unit"] = float(high - usual) or space["map"]["bandwidth"]
        space["extent"] = float(np.sqrt(placed.var(axis=0).sum())) + 1e-6
        # The sphere lies flat in the map, so that any distance from the graph adds to D².
        return space, _coordinates(space, placed, np.zeros(len(placed)))

    def place(self, space: Any, rows: Features) -> Matrix:
        points = _encode(space, rows)
        if self.map == "pca":
            return project(space["components"], points)
        return _coordinates(space, *embed(space["map"], points))

    def flatten(self, state: State, rows: Features) -> Matrix:
        return two_columns(self.place(state["descriptions"][0]["space"], rows))


def _learn_columns(rows: Features) -> State:
    empty = np.isnan(rows.numbers).all(axis=0)
    numbers = np.where(empty, 0, rows.numbers)
    centre = np.nanmedian(numbers, axis=0)
    # A column that had no value in training counts for nothing.
    spread = np.where(empty, np.inf, np.nanstd(numbers, axis=0))
    nominal = np.where(centre == 0, 1, np.abs(centre)) / 1000
    commonest = []
    for codes in rows.categories.T:
        labels, counts = np.unique(codes[codes != BLANK], return_counts=True)
        commonest.append(labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
    return {
        "centre": centre,
        "spread": np.where(spread > 1e-9 * nominal, spread, nominal),
        "commonest": commonest,
    }


def _numbers(space: State, rows: Features) -> Matrix:
    """Standardised, with the median for a blank."""
    scaled = (rows.numbers - space["centre"]) / space["spread"]
    return np.asarray(np.nan_to_num(scaled).clip(-_FARTHEST, _FARTHEST))


def _encode(space: State, rows: Features) -> Matrix:
    """Numbers, then an indicator for each common label and one for any other."""
    numbers = _numbers(space, rows)
    parts = [project(space["whitening"], numbers) if "whitening" in space else numbers]
    for codes, labels in zip(rows.categories.T, space["commonest"], strict=True):
        indicators = codes[:, None] == labels
        parts += [indicators, (~indicators.any(axis=1) & (codes != BLANK))[:, None]]
    return np.hstack(parts, dtype=np.float64)


def _coordinates(space: State, placed: Matrix, remoteness: Vector) -> Matrix:
    # Being nearer to the training rows than usual is never a fault.
    beyond = np.maximum(remoteness - space["usual"], 0) / space["unit"]
    return np.column_stack([placed / space["extent"], beyond])
