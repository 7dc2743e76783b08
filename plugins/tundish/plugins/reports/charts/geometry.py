"""Choose what to draw of a long series, and trace the contour of a grid."""

import numpy as np
from numpy.typing import NDArray

from tundish.plugins.reports.charts.axis import Values

MOST_POINTS = 2000
LINE_STRETCHES = 600
# Cells along each side of the plot. The coarsest are about the size of a dot.
GRIDS = (1000, 400, 200, 120, 80)


def thin_points(x: Values, y: Values) -> NDArray[np.intp]:
    """Which points of the unit square to draw: the extremes, and one in each occupied cell."""
    kept = np.flatnonzero(~np.isnan(x + y))
    if len(kept) <= MOST_POINTS:
        return kept
    extremes = kept[[x[kept].argmin(), x[kept].argmax(), y[kept].argmin(), y[kept].argmax()]]
    for side in GRIDS:
        cells = np.full((side + 1, side + 1), -1)
        cells[(x[kept] * side).astype(int), (y[kept] * side).astype(int)] = kept
        kept = cells[cells >= 0]
        if len(kept) <= MOST_POINTS:
            break
    return np.union1d(kept, extremes)


def thin_line(y: Values) -> NDArray[np.intp]:
    """Which vertices to draw: the ends, and the lowest and highest of each short stretch.

    A stretch that is all blank gives a blank vertex, so the gap still shows.
    """
    if len(y) <= 2 * LINE_STRETCHES:
        return np.arange(len(y))
    size = -(-len(y) // LINE_STRETCHES)
    stretches = np.pad(y, (0, -len(y) % size), constant_values=np.nan).reshape(-1, size)
    blank = np.isnan(stretches)
    starts = np.arange(0, len(y), size)
    lowest = starts + np.where(blank, np.inf, stretches).argmin(axis=1)
    highest = starts + np.where(blank, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.r_[0, lowest, highest, len(y) - 1])


def contour(x: Values, y: Values, heights: Values) -> tuple[Values, Values]:
    """The x and y of segments along which `heights[row of y, column of x]` is zero.

    Each has a row per segment and a column per end. Cells are cut into triangles, which a
    level crosses in one way only.
    """
    nodes = np.stack([*np.meshgrid(x, y), heights], axis=-1)
    first, last = nodes[:-1, :-1], nodes[1:, 1:]
    halves = [np.stack([first, side, last], axis=2) for side in (nodes[1:, :-1], nodes[:-1, 1:])]
    corners = np.concatenate(halves).reshape(-1, 3, 3)
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    following = np.roll(corners, 1, axis=1)
    crossed = (corners[..., 2] > 0) != (following[..., 2] > 0)
    start, end = corners[crossed], following[crossed]
    crossings = start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
    return crossings[:, 0].reshape(-1, 2), crossings[:, 1].reshape(-1, 2)
