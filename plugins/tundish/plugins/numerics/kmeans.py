"""Quick k-means for sharing out quotas, where a rough partition serves as well as the best."""

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix

_SAMPLE = 4000
_ROUNDS = 15


def clusters(points: Matrix, most: int, random: np.random.Generator) -> list[NDArray[np.int64]]:
    """The positions of the points in each of at most `most` clusters, none of them empty."""
    sample = points[random.permutation(len(points))[:_SAMPLE]]
    centres = _spread_out(sample, most, random)
    for _ in range(_ROUNDS):
        members = _closest(sample, centres) == np.arange(len(centres))[:, None]
        members = members[members.any(axis=1)]
        centres = members @ sample / members.sum(axis=1, keepdims=True)
    homes = _closest(points, centres)
    return [np.flatnonzero(homes == home) for home in np.flatnonzero(np.bincount(homes))]


def _spread_out(points: Matrix, most: int, random: np.random.Generator) -> Matrix:
    """k-means++: each centre is likelier to be drawn the farther it is from the earlier ones."""
    centres = [points[0]]
    gaps = np.square(points - points[0]).sum(axis=1)
    while len(centres) < most and gaps.any():
        centres.append(points[random.choice(len(points), p=gaps / gaps.sum())])
        gaps = np.minimum(gaps, np.square(points - centres[-1]).sum(axis=1))
    return np.array(centres)


def _closest(points: Matrix, centres: Matrix) -> NDArray[np.int64]:
    nearness = points @ centres.T
    nearness -= np.square(centres).sum(axis=1) / 2
    return np.asarray(nearness.argmax(axis=1), dtype=np.int64)
