"""Ensembles of trees. On class indicators, least squares is the Gini criterion."""

from typing import ClassVar

from pydantic import Field

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State


class _Ensemble(Completer):
    cuts: ClassVar[int]
    resample: ClassVar[bool]

    trees: int
    share: float

    def fit(self, examples: Examples, seed: int) -> State:
        from tundish.plugins.numerics.regression_trees import grow_trees

        trees = grow_trees(
            examples.rows,
            examples.values,
            trees=self.trees,
            share=self.share,
            cuts=self.cuts,
            resample=self.resample,
            seed=seed,
        )
        return {"trees": trees}

    def predict(self, state: State, rows: Matrix) -> Estimate:
        from tundish.plugins.numerics.regression_trees import poll_trees

        return Estimate(*poll_trees(state["trees"], rows))


class ExtraTrees(_Ensemble):
    """Average trees that each see every row and cut the columns at random places."""

    name = "extra_trees"
    cuts = 1
    resample = False

    trees: int = Field(default=80, ge=2, le=5000, description="Number of trees.")
    share: float = Field(
        default=0.7, gt=0, le=1, description="Share of the columns tried at each node."
    )


class Forest(_Ensemble):
    """A random forest: average trees that each see a resample of the rows."""

    name = "forest"
    cuts = 6
    resample = True

    trees: int = Field(default=40, ge=2, le=5000, description="Number of trees.")
    share: float = Field(
        default=0.4, gt=0, le=1, description="Share of the columns tried at each node."
    )
