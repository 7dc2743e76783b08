"""Co-training: two nearest-neighbour learners label rows for each other."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tundish.contracts.completer import Completer, Estimate, Examples
from tundish.contracts.detector import Matrix, State
from tundish.plugins.numerics.neighbours import Metric, nearest

_SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock"}


class Cotrain(Completer):
    """Let two KNN learners with different settings label the rows they are surest of.

    A number is taken when it lowers the error on its labelled neighbours (COREG), and a class
    when most of the neighbours agree on it.
    """

    name = "cotrain"

    first: int = Field(3, ge=1, description="Neighbours of the learner with Euclidean distance.")
    second: int = Field(5, ge=1, description="Neighbours of the learner with Manhattan distance.")
    rounds: int = Field(100, ge=0, description="The most rows that each learner labels.")
    pool: int = Field(100, ge=1, description="Unlabelled rows on offer in each round.")

    def fit(self, examples: Examples, seed: int) -> State:
        # No more rows than this can ever reach the pool.
        queue = np.random.default_rng(seed).permutation(len(examples.unlabelled))
        queue = queue[: self.pool + 2 * self.rounds]
        first = _Learner(examples, queue, self.first, "euclidean")
        second = _Learner(examples, queue, self.second, "manhattan")
        waiting = np.arange(len(queue)) + len(examples.rows)
        picks = []
        for _ in range(self.rounds):
            pool, lessons = waiting[: self.pool], []
            for teacher, pupil in ((first, second), (second, first)):
                if (row := teacher.surest(pool)) is not None:
                    lessons.append((pupil, row, teacher.estimate(row)))
                    pool, waiting = pool[pool != row], waiting[waiting != row]
            if not lessons:
                break
            for pupil, row, value in lessons:
                pupil.learn(row, value)
                picks.append(int(queue[row - len(examples.rows)]))
        return {"learners": [first.state(), second.state()], "picks": picks}

    def predict(self, state: State, rows: Matrix) -> Estimate:
        around = [
            learner["values"][
                nearest(learner["rows"], rows, k=learner["k"], metric=learner["metric"])[1]
            ]
            for learner in state["learners"]
        ]
        answer = np.mean([values.mean(axis=1) for values in around], axis=0)
        return Estimate(answer, np.concatenate(around, axis=1).std(axis=1))


class _Learner:
    """Keeps each row's nearest labelled rows up to date, so that nothing is ever refitted."""

    def __init__(
        self, examples: Examples, queue: NDArray[np.int64], k: int, metric: Metric
    ) -> None:
        self.k, self.metric, self.classes = min(k, len(examples.rows)), metric, examples.classes
        self.rows = np.concatenate([examples.rows, examples.unlabelled[queue]])
        self.values = np.pad(examples.values, [(0, len(queue)), (0, 0)])
        self.labelled = np.arange(len(self.rows)) < len(examples.rows)
        self.distances = np.zeros((len(self.rows), self.k))
        self.around = np.zeros((len(self.rows), self.k), np.int64)
        # Only the queue and its neighbours ever have a say, however large the table is.
        self.watched = np.flatnonzero(~self.labelled)
        self._look_up(examples.rows, self.watched)
        witnesses = np.unique(self.around[self.watched])
        self._look_up(examples.rows, witnesses)
        self.watched = np.r_[self.watched, witnesses]
        self.places = self.rows[self.watched]

    def estimate(self, rows: int | NDArray[np.int64]) -> Matrix:
        answer: Matrix = self.values[self.around[rows]].sum(axis=-2) / self.k
        return answer

    def surest(self, pool: NDArray[np.int64]) -> int | None:
        merit = self._agreement(pool) if self.classes else self._error_removed(pool)
        best = merit.max(initial=0)
        # Rows with the same neighbours tie, and rounding must not decide between them.
        return int(pool[np.argmax(merit >= best * (1 - 1e-9))]) if best > 0 else None

    def learn(self, row: int, value: Matrix) -> None:
        from scipy.spatial.distance import cdist

        self.values[row], self.labelled[row] = value, True
        if self.classes:
            self.values[row] = np.arange(len(value)) == value.argmax()
        distances = cdist(self.rows[[row]], self.places, _SCIPY_NAMES[self.metric])[0]
        beats = distances < self.distances[self.watched, -1]
        closer = self.watched[beats]
        self.distances[closer, -1], self.around[closer, -1] = distances[beats], row
        order = closer[:, None], self.distances[closer].argsort(axis=1, kind="stable")
        self.distances[closer], self.around[closer] = self.distances[order], self.around[order]

    def state(self) -> State:
        rows, values = self.rows[self.labelled], self.values[self.labelled]
        return {"rows": rows, "values": values, "k": self.k, "metric": self.metric}

    def _look_up(self, measured: Matrix, rows: NDArray[np.int64]) -> None:
        found = nearest(measured, self.rows[rows], k=self.k, metric=self.metric)
        self.distances[rows], self.around[rows] = found

    def _agreement(self, pool: NDArray[np.int64]) -> Matrix:
        """Positive with a majority. Among equal votes, nearer neighbours are surer."""
        lead = self.estimate(pool).max(axis=1) - 0.5
        merit: Matrix = lead * (1 + 1e-3 / (1 + self.distances[pool, -1]))
        return merit

    def _error_removed(self, pool: NDArray[np.int64]) -> Matrix:
        """How far each row, once labelled, would lower its neighbours' squared error."""
        around = self.around[pool]
        error = self.values[around] - self.estimate(around)
        # All that a new row can do to a neighbour's estimate is to replace its farthest witness.
        shift = (self.estimate(pool)[:, None] - self.values[self.around[around, -1]]) / self.k
        shift *= (self.distances[pool] < self.distances[around, -1])[..., None]
        removed: Matrix = np.sum(error**2 - (error - shift) ** 2, axis=(1, 2))
        return removed
