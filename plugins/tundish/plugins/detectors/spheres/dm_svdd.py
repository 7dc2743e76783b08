"""A sphere in the coordinates of a diffusion map (Wang and others' DM-SVDD)."""

from typing import Literal

import numpy as np
from pydantic import Field

from tundish.contracts.detector import BLANK, Features, Matrix, Reason, State
from tundish.contracts.format import Mask
from tundish.plugins.detectors.spheres.base import SphereDetector, two_columns
from tundish.plugins.detectors.spheres.reasons import unseen_labels
from tundish.plugins.numerics.components import fill, leading, project, whitening
from tundish.plugins.numerics.diffusion import diffusion_map, embed
from tundish.plugins.numerics.gaussian import Vector

_PCA_VARIANCE = 0.85
_MOST_LABELS = 30


class DmSvdd(SphereDetector):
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

    def learn(self, rows: Features, sound: Mask) -> State:
        description, held_out = self.describe(rows, sound, sound)
        state = {"descriptions": [description], "held_out": held_out}
        return self.add_picture(state, rows, np.where(sound, 0, -1))

    def explain(self, state: State, rows: Features, *, trained: bool) -> list[list[Reason]]:
        told = super().explain(state, rows, trained=trained)
        return [unseen_labels(rows, row) + reasons for row, reasons in enumerate(told)]

    def learn_space(self, rows: Features) -> tuple[State, Matrix]:
        space: State = {"whitening": whitening(rows.numbers), "commonest": _commonest(rows)}
        points = self._encode(space, rows)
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

    def place(self, space: State, rows: Features) -> Matrix:
        points = self._encode(space, rows)
        if self.map == "pca":
            return project(space["components"], points)
        return _coordinates(space, *embed(space["map"], points))

    def flatten(self, state: State, space: State, rows: Features) -> Matrix:
        # A map's first coordinate is constant, unless its graph has islands.
        placed = self.place(space, rows)
        varied = self.map == "pca" or np.ptp(space["map"]["coordinates"][:, 0]) > 0.1
        return two_columns(placed if varied else placed[:, 1:])

    def _encode(self, space: State, rows: Features) -> Matrix:
        """Numbers, then an indicator for each common label and one for any other."""
        numbers = fill(space["whitening"], rows.numbers)
        parts = [project(space["whitening"], numbers) if self.map == "mahalanobis" else numbers]
        for codes, labels in zip(rows.categories.T, space["commonest"], strict=True):
            indicators = codes[:, None] == labels
            parts += [indicators, (~indicators.any(axis=1) & (codes != BLANK))[:, None]]
        return np.hstack(parts, dtype=np.float64)


def _commonest(rows: Features) -> list[Matrix]:
    counted = (np.unique(codes[codes != BLANK], return_counts=True) for codes in rows.categories.T)
    return [labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]] for labels, counts in counted]


def _coordinates(space: State, placed: Matrix, remoteness: Vector) -> Matrix:
    # Being nearer to the training rows than usual is never a fault.
    beyond = np.maximum(remoteness - space["usual"], 0) / space["unit"]
    return np.column_stack([placed / space["extent"], beyond])
