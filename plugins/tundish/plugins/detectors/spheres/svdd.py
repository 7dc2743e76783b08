"""One sphere round all the usual rows."""

import numpy as np

from tundish.contracts.detector import Features, Matrix, State
from tundish.contracts.format import Mask
from tundish.plugins.detectors.spheres.base import SphereDetector, two_columns
from tundish.plugins.numerics.components import fill, leading, project, whitening
from tundish.plugins.numerics.gaussian import spread_evenly

_VIEWED_ROWS = 2000


class Svdd(SphereDetector):
    """Score a row by its squared distance (D²) from the centre of a support vector sphere.

    The columns are whitened first, so a row that breaks their correlations stands out.
    """

    name = "svdd"

    def learn(self, rows: Features, sound: Mask) -> State:
        description, held_out = self.describe(rows, sound, sound)
        some = rows.numbers[np.flatnonzero(sound)[spread_evenly(sound.sum(), _VIEWED_ROWS)]]
        view = leading(fill(description["space"]["whitening"], some), at_least=2)
        state = {"descriptions": [description], "held_out": held_out, "view": view}
        return self.add_picture(state, rows, np.where(sound, 0, -1))

    def learn_space(self, rows: Features) -> tuple[State, Matrix]:
        space = {"whitening": whitening(rows.numbers)}
        return space, self.place(space, rows)

    def place(self, space: State, rows: Features) -> Matrix:
        filled = fill(space["whitening"], rows.numbers)
        return project(space["reduction" if "reduction" in space else "whitening"], filled)

    def flatten(self, state: State, space: State, rows: Features) -> Matrix:
        return two_columns(project(state["view"], fill(space["whitening"], rows.numbers)))
