"""One sphere round all the usual rows."""

from typing import Any

import numpy as np

from tundish.contracts.detector import Detector, Matrix, State
from tundish.plugins.detectors.spheres.base import SphereDetector, two_columns
from tundish.plugins.detectors.spheres.limits import wild_rows
from tundish.plugins.numerics.blas import one_blas_thread
from tundish.plugins.numerics.components import leading, project, whitening


class Svdd(SphereDetector[Matrix], Detector):
    """Score a row by its squared distance (D²) from the centre of a support vector sphere.

    The columns are whitened first, so a row that breaks their correlations stands out.
    """

    name = "svdd"

    @one_blas_thread()
    def fit(self, rows: Matrix, seed: int) -> State:
        sound = ~wild_rows(rows)
        description, held_out = self.describe(rows, sound, sound)
        view = leading(rows[sound], at_least=2)
        state = {"descriptions": [description], "held_out": held_out, "view": view}
        return self.add_picture(state, rows, np.where(sound, 0, -1))

    def learn_space(self, rows: Matrix) -> tuple[Any, Matrix]:
        space = whitening(rows)
        return space, project(space, rows)

    def place(self, space: Any, rows: Matrix) -> Matrix:
        return project(space, rows)

    def flatten(self, state: State, rows: Matrix) -> Matrix:
        return two_columns(project(state["view"], rows))
