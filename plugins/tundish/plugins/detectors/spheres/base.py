"""What the three detectors share: their options, and fitting one sphere with its limit."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.detector import Features, Matrix, Reason, Scores, State, TableDetector
from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.plugins.detectors.spheres.columns import learn_scale, standardised
from tundish.plugins.detectors.spheres.limits import FOLDS, blocked_folds, control_limit, wild_rows
from tundish.plugins.detectors.spheres.reasons import odd_cells
from tundish.plugins.numerics import sphere as spheres
from tundish.plugins.numerics.gaussian import Vector, distance_quantile, spread_evenly
from tundish.plugins.numerics.sphere import Sphere
from tundish.threads import one_blas_thread

FEWEST_ROWS = 5
_NU, _MOST_OUTSIDE = 0.1, 200
_NEAR_PAIRS = 0.1
_SETTLED_ROWS = 5000
_PICTURED_ROWS = 600


class SphereDetector(TableDetector):
    """Its state holds `descriptions`, each a sphere with the space it lies in and its limit."""

    false_alarms: float = Field(
        default=0.01, gt=0, le=0.5, description="The share of normal rows that may be flagged."
    )
    nu: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The most rows left outside the sphere, as a share."
        f" By default {_NU}, but no more than {_MOST_OUTSIDE} rows.",
        json_schema_extra={"search": [0.01, 1.0]},
    )
    sigma: float | None = Field(
        default=None,
        ge=1e-3,
        le=1e3,
        description="The kernel's width. By default, a tenth of the pairs of rows are closer.",
        json_schema_extra={"search": [0.125, 16.0]},
    )

    @abstractmethod
    def learn(self, rows: Features, sound: Mask) -> State:
        """Like the next three, this is given standardised rows."""

    @abstractmethod
    def learn_space(self, rows: Features) -> tuple[State, Matrix]:
        """Learn the coordinates that a sphere is fitted in, and give the points to fit it to."""

    @abstractmethod
    def place(self, space: State, rows: Features) -> Matrix: ...

    @abstractmethod
    def flatten(self, state: State, space: State, rows: Features) -> Matrix:
        """The rows on the two leading components, for charts."""

    @one_blas_thread()
    def fit(self, rows: Features, seed: int) -> State:
        sound = ~wild_rows(rows.numbers)
        scale = learn_scale(rows.numbers, sound)
        return self.learn(standardised(scale, rows), sound) | {"scale": scale}

    @one_blas_thread()
    def distances(self, state: State, rows: Features) -> Matrix:
        """D² from the centre of each sphere, a column per sphere."""
        rows, columns = standardised(state["scale"], rows), []
        for description in state["descriptions"]:
            depth = spheres.depths(description["sphere"], self.place(description["space"], rows))
            columns.append(spheres.squared_distances(description["sphere"], depth))
        return np.column_stack(columns)

    def score(self, state: State, rows: Features) -> Scores:
        return self.distances(state, rows)[:, 0]

    def explain(self, state: State, rows: Features, *, trained: bool) -> list[list[Reason]]:
        whitenings = [each["space"]["whitening"] for each in state["descriptions"]]
        return odd_cells(whitenings, state["scale"], rows)

    def score_held_out(self, state: State, rows: Features, seed: int) -> Scores:
        return np.asarray(state["held_out"])

    def limit(self, state: State, held_out: Scores) -> float:
        return float(state["descriptions"][0]["limit"])

    def summary(self, state: State) -> str:
        radius = state["descriptions"][0]["squared_radius"]
        return f"R² is {radius:.4g}, with a limit for {100 * self.false_alarms:g}% false alarms."

    def describe(self, rows: Features, sound: Mask, taught: Mask) -> tuple[State, Scores]:
        """Fit a sphere to the `taught` rows and a limit to the `sound` ones, which include them.

        Also gives the D² of every row as if it were new.
        """
        if np.count_nonzero(taught) < FEWEST_ROWS:
            raise TundishError(f"it needs at least {FEWEST_ROWS} rows for each sphere.")
        own_rows = rows if taught.all() else rows[taught]
        space, points = self.learn_space(own_rows)
        sigma = self.sigma or distance_quantile(points, _NEAR_PAIRS)
        nu = self.nu or min(_NU, _MOST_OUTSIDE / len(points))
        sphere, own = spheres.enclose(points, nu * len(points), sigma)
        depth = np.empty(len(rows))
        depth[~taught] = spheres.depths(sphere, self.place(space, rows[~taught]))
        if len(points) > max(_SETTLED_ROWS, 100 * points.shape[1]):
            depth[taught] = _refit_shell(sphere, points, own, nu)
        else:
            depth[taught] = self._refit_folds(own_rows, nu, sigma)
        # Repeated rows can tie with the limit, and rounding must not lift them over it.
        edge = control_limit(depth[sound], self.false_alarms) + spheres.precision(sphere)
        distances = spheres.squared_distances(sphere, depth)
        description = {
            "space": space,
            "sphere": sphere,
            "squared_radius": spheres.squared_radius(sphere),
            "limit": float(spheres.squared_distances(sphere, np.array(edge))),
            "typical": float(np.median(distances[sound])),
            "rows": int(np.count_nonzero(taught)),
        }
        return description, distances

    def add_picture(self, state: State, rows: Features, labels: NDArray[np.intp]) -> State:
        """Keep a few training rows for charts, and the plane through each sphere to draw it in."""
        for label, description in enumerate(state["descriptions"]):
            members = np.flatnonzero(labels == label)
            some = rows[members[spread_evenly(len(members), _PICTURED_ROWS)]]
            flat = self.flatten(state, description["space"], some)
            known = np.column_stack([flat, np.ones(len(flat))])
            description["lift"] = np.linalg.lstsq(known, self.place(description["space"], some))[0]
            description["pictured"] = flat
        return state

    def _refit_folds(self, rows: Features, nu: float, sigma: float) -> Vector:
        folds, depth = blocked_folds(len(rows)), np.empty(len(rows))
        for held in (folds == fold for fold in range(FOLDS)):
            space, points = self.learn_space(rows[~held])
            sphere, _ = spheres.enclose(points, nu * len(points), sigma)
            depth[held] = spheres.depths(sphere, self.place(space, rows[held]))
        return depth


def standings(descriptions: list[State], distances: Matrix) -> Matrix:
    """D² on a scale that all spheres share: 0 for a typical row, and 1 at the limit."""
    typical, limit = np.array([[each["typical"], each["limit"]] for each in descriptions]).T
    return np.asarray((distances - typical) / np.maximum(limit - typical, 1e-12))


def _refit_shell(sphere: Sphere, points: Matrix, own: Vector, nu: float) -> Vector:
    """With many rows the space is settled, and only the outermost can shape or cross a sphere."""
    folds, depth = blocked_folds(len(points)), own.copy()
    size = min(2 * len(sphere["weights"]), len(own))
    shell = np.argpartition(-own, size - 1)[:size]
    for fold in range(FOLDS):
        held, kept = shell[folds[shell] == fold], shell[folds[shell] != fold]
        if len(held) and len(kept):
            outside = nu * np.count_nonzero(folds != fold)
            refitted, _ = spheres.enclose(points[kept], outside, sphere["sigma"], own[kept])
            depth[held] = spheres.depths(refitted, points[held])
    return depth


def two_columns(points: Matrix) -> Matrix:
    return np.column_stack([points[:, :2], np.zeros(len(points))])[:, :2]
