"""Oversampling that keeps the shape of a class and stays out of the other classes' way."""

import numpy as np
import pandas as pd
from pydantic import Field

from tundish import Matrix, TundishError
from tundish.contracts.format import Mask, Positions
from tundish.plugins.balancers.noise import NoiseTest, Steps
from tundish.plugins.balancers.sizing import Clusters, Resampler, quotas
from tundish.plugins.balancers.space import embed, number_columns
from tundish.plugins.numerics.kmeans import clusters
from tundish.plugins.numerics.neighbours import nearest
from tundish.progress import track
from tundish.wording import count


class ClusterSmote(Resampler):
    """Grow each cluster of the smaller classes with rows that lie between its neighbours."""

    name = "cluster_smote"

    clusters: Clusters = 20
    neighbours: int = Field(
        5, ge=1, le=100, description="The neighbours to step towards, and that judge a new row."
    )
    retries: int = Field(
        5, ge=0, le=100, description="How often a row that lands in another class is drawn again."
    )

    def sizes(self, counts: list[int], notes: list[str]) -> tuple[int, int]:
        return counts[0], round(counts[0] / self.r2)

    def grow(
        self,
        rows: pd.DataFrame,
        members: Mask,
        extra: int,
        random: np.random.Generator,
        label: str,
        notes: list[str],
    ) -> pd.DataFrame:
        size = int(members.sum())
        k = self._usable_neighbours(size, label, notes)
        points = embed(rows)
        own = np.ascontiguousarray(points[members])
        groups = clusters(own, min(self.clusters, max(1, size // (k + 1))), random)
        neighbours = _neighbours(own, groups, k)
        numbers = number_columns(rows)
        test = NoiseTest(points, members, neighbours, len(numbers), extra, random)

        homes = np.repeat(np.arange(len(groups)), quotas([len(group) for group in groups], extra))
        parents = _parents(groups, homes, random)
        steps = Steps(parents, parents.copy(), np.zeros(extra))
        pending = np.arange(extra)
        for _ in track(range(1 + self.retries), f"Making rows of {label}", 1 + self.retries):
            starts = _parents(groups, homes[pending], random)
            ends = neighbours[starts, random.integers(k, size=len(starts))]
            drawn = Steps(starts, ends, random.random(len(starts)))
            noisy = test(drawn)
            for settled, values in zip(steps, drawn, strict=True):
                settled[pending[~noisy]] = values[~noisy]
            if not len(pending := pending[noisy]):
                break
        else:
            notes.append(
                f'{len(pending):,} of the {count(extra, "new row")} of "{label}" repeat a real row,'
                " because every attempt at them landed among other classes."
            )

        real = rows[members]
        made = real.iloc[steps.nearer].reset_index(drop=True)
        made[numbers] = steps.between(real[numbers].to_numpy(dtype=np.float64))
        return made

    def _usable_neighbours(self, size: int, label: str, notes: list[str]) -> int:
        if size < 2:
            raise TundishError(
                f'The class "{label}" has 1 row, and at least 2 are needed to make rows between'
                f" neighbours ({self.neighbours + 1} to use all {self.neighbours}). Add rows of"
                " that class, or use --balancer random."
            )
        if size <= self.neighbours:
            notes.append(
                f'The class "{label}" has only {size} rows, so each has'
                f" {count(size - 1, 'neighbour')} instead of {self.neighbours}."
            )
        return min(self.neighbours, size - 1)


def _neighbours(points: Matrix, groups: list[Positions], k: int) -> Positions:
    """Each point's neighbours within its cluster. A point on its own looks at the whole class."""
    found = np.empty((len(points), k), dtype=np.int64)
    for group in groups:
        if len(group) == 1:
            found[group] = nearest(points, points[group], k=k + 1)[1][:, 1:]
        else:
            near = group[nearest(points[group], k=k)[1]]
            found[group] = near[:, np.arange(k) % near.shape[1]]
    return found


def _parents(groups: list[Positions], homes: Positions, random: np.random.Generator) -> Positions:
    """A parent for each new row, given its cluster in rising order. Parents take equal turns."""
    wanted = np.bincount(homes, minlength=len(groups))
    turns = zip(map(random.permutation, groups), wanted, strict=True)
    return np.concatenate([np.resize(group, number) for group, number in turns])
