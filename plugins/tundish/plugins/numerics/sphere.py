"""Support vector data description: the smallest sphere round most rows, in a kernel's space.

With a Gaussian kernel and weights a that add up to 1, a row's squared distance to the centre is
D² = 1 + a·K·a - 2s, where s = Σ a · kernel(row, support vector) is its kernel sum.
"""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix
from tundish.plugins.numerics.gaussian import (
    Vector,
    kernel_matrix,
    kernel_sums,
    log_kernel_sums,
    spread_evenly,
)

_WORKING_ROWS = 768
_ROUGH_ROWS = 2000
_MOST_ROUNDS = 500
_TOLERANCE = 4e-4
# The depth at which the kernel sum has fallen to a twentieth of that on the surface.
_SATURATED = 3.0


class Sphere(TypedDict):
    support: Matrix
    weights: Vector
    sigma: float
    surface: float
    """The kernel sum on the surface."""
    centre: float
    """The squared length of the centre, a·K·a."""


def solve(points: Matrix, outside: float, sigma: float, order: Vector) -> tuple[Vector, Vector]:
    """Each point's weight and kernel sum, when at most `outside` points may be left out.

    `order` is a guess at how far out each point lies. Only the weights of a small working set
    move in each round, so no matrix of all pairs is held.
    """
    from tundish.plugins.numerics.smo import balance

    cap = 1 / np.clip(outside, 1, len(points))
    weights, needed = np.zeros(len(points)), min(int(np.ceil(1 / cap)), len(points))
    outermost = np.argpartition(-order, needed - 1)[:needed]
    weights[outermost] = np.clip(1 - cap * np.arange(needed), 0, cap)
    sums = np.zeros(len(points))
    change, moved = weights, np.arange(len(points))
    for _ in range(_MOST_ROUNDS):
        if change.any():
            centres = points[moved[change != 0]]
            sums += kernel_sums(
                points, centres, change[change != 0], sigma, rough=len(points) > _WORKING_ROWS
            )
        tolerance = _tolerance(float(weights @ sums))
        if sums[weights > 0].max() - sums[weights < cap].min(initial=np.inf) <= 2 * tolerance:
            break
        moved = _working_set(weights, sums, cap)
        better = weights[moved]
        balance(kernel_matrix(points[moved], sigma), better, sums[moved], cap, tolerance)
        change = better - weights[moved]
        weights[moved] = better
    return weights, sums


def _outwardness(points: Matrix, outside: float, sigma: float) -> Vector:
    """A guess at how far out each point lies, if they are centred."""
    order = np.asarray(np.einsum("ij,ij->i", points, points))
    if outside < _WORKING_ROWS / 2 or len(points) < _ROUGH_ROWS * 4:
        return order
    # With so many weights to move, a sphere round a sample repays its cost.
    some = spread_evenly(len(points), _ROUGH_ROWS)
    rough, _ = enclose(points[some], outside * len(some) / len(points), sigma, order[some])
    return -kernel_sums(points, rough["support"], rough["weights"], sigma, rough=True)


def enclose(
    points: Matrix, outside: float, sigma: float, order: Vector | None = None
) -> tuple[Sphere, Vector]:
    """The sphere that `solve` finds, and the depth of each point."""
    order = _outwardness(points, outside, sigma) if order is None else order
    weights, sums = solve(points, outside, sigma, order)
    support = weights > 0
    surface = float(sums[support].max())
    sphere = Sphere(
        support=points[support],
        weights=weights[support],
        sigma=sigma,
        surface=surface,
        centre=float(weights @ sums),
    )
    return sphere, np.log(surface / np.maximum(sums, 1e-300))


def depths(sphere: Sphere, points: Matrix) -> Vector:
    """Ranks points as D² does, from 0 on the surface, but grows as the plain squared distance."""
    sums = log_kernel_sums(points, sphere["support"], sphere["weights"], sphere["sigma"])
    return np.asarray(np.log(sphere["surface"]) - sums)


def squared_distances(sphere: Sphere, depth: Vector) -> Vector:
    """D². Far outside, where that levels off and all rows would tie, it goes on rising."""
    near = np.minimum(depth, _SATURATED)
    sums = sphere["surface"] * np.exp(-near) * (1 - (depth - near))
    return np.asarray(1 + sphere["centre"] - 2 * sums)


def squared_radius(sphere: Sphere) -> float:
    return 1 + sphere["centre"] - 2 * sphere["surface"]


def precision(sphere: Sphere) -> float:
    """Depths that differ by less than this may be equal."""
    return 2 * _tolerance(sphere["centre"]) / sphere["surface"] + 1e-5


def _tolerance(centre: float) -> float:
    # Kernel sums differ little both when the kernel is very narrow and when it is very wide.
    return max(_TOLERANCE * centre * (1 - centre), 1e-10)


def _working_set(weights: Vector, sums: Vector, cap: float) -> NDArray[np.intp]:
    """The points that most need to give weight, and those that most need to take it."""
    givers, takers = np.flatnonzero(weights > 0), np.flatnonzero(weights < cap)
    givers = givers[np.argsort(-sums[givers])[: _WORKING_ROWS // 2]]
    wanted = min(_WORKING_ROWS - len(givers), len(takers))
    lowest = takers[np.argpartition(sums[takers], wanted - 1)[:wanted]]
    # The very lowest often lie side by side, and then one of them would do for all.
    needy = takers[sums[takers] < sums[givers[0]]]
    if len(needy) > wanted:
        lowest = np.append(
            lowest[np.argsort(sums[lowest])[: wanted // 2]], needy[:: 2 * len(needy) // wanted + 1]
        )
    return np.union1d(givers, lowest)
