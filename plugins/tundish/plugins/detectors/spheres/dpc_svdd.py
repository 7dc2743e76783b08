"""A sphere for each mode of a process (Shen, Yang and Wu's DPC-SVDD)."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from tundish.contracts.detector import Features, Matrix, Scores, State
from tundish.contracts.format import Mask
from tundish.errors import TundishError
from tundish.plugins.detectors.spheres.base import FEWEST_ROWS, standings
from tundish.plugins.detectors.spheres.limits import wild_rows
from tundish.plugins.detectors.spheres.svdd import Svdd
from tundish.plugins.numerics.components import Projection, fill, leading, project, whitening
from tundish.plugins.numerics.density_peaks import CUTOFF, Peaks, Positions, density_peaks
from tundish.wording import count, listing

_GRAPHED_ROWS = 1000
_AMPLE = 3
_GAUGE_LEVELS, _GAUGE_REPEATS = 4, 5


class DpcSvdd(Svdd):
    """Find the modes of a process by density peaks, and judge a row by the sphere that fits best.

    The score is the smallest D² among the spheres, each scaled so that its limit is 1.
    """

    name = "dpc_svdd"

    clusters: int | None = Field(
        default=None, ge=1, le=100, description="How many modes. By default, those that stand out."
    )
    cutoff: float = Field(
        default=CUTOFF,
        gt=0,
        lt=1,
        description="The share of pairs of rows within the distance at which density is counted.",
    )
    variance: float = Field(
        default=0.85,
        gt=0,
        le=1,
        description="The share of variance in the kept components, of which there are at least 2.",
    )
    components: Literal["all", "kept"] = Field(
        default="all", description="What each sphere is fitted on. `kept` is the paper's form."
    )

    def learn(self, rows: Features, sound: Mask) -> State:
        whole = whitening(rows.numbers[sound])
        filled = fill(whole, rows.numbers[sound])
        kept = {"whitening": whole, "reduction": leading(filled, self.variance, at_least=2)}
        points, peaks = self._cluster(project(kept["reduction"], _unrounded(filled)))
        while True:
            labels, noise = np.full(len(rows), -1), np.zeros(len(rows), dtype=bool)
            labels[sound], noise[sound] = peaks.labels, peaks.noise
            descriptions, shares = self._describe_each(rows, labels, noise, kept)
            found = len(descriptions)
            if (
                self.clusters
                or found == 1
                or not (vague := _vague(shares, labels, filled.shape[1]))
            ):
                break
            peaks = density_peaks(points, max(found - vague, 1), self.cutoff)
        state = {
            "descriptions": descriptions,
            "held_out": shares.min(axis=1),
            "view": leading(filled, at_least=2),
            "labels": labels,
            "graph": _decision_graph(peaks),
        }
        return self.add_picture(state, rows, np.where(noise, -1, labels))

    def score(self, state: State, rows: Features) -> Scores:
        return np.asarray(standings(state["descriptions"], self.distances(state, rows)).min(axis=1))

    def summary(self, state: State) -> str:
        sizes = [each["rows"] for each in state["descriptions"]]
        found = f"{count(len(sizes), 'cluster')}, of {listing(sizes, most=len(sizes))} rows"
        return f"{found}, with limits for {100 * self.false_alarms:g}% false alarms."

    def limit(self, state: State, held_out: Scores) -> float:
        return 1.0

    def learn_space(self, rows: Features) -> tuple[State, Matrix]:
        if self.components == "all":
            return super().learn_space(rows)
        # The rows are the kept components already.
        width = rows.numbers.shape[1]
        return {"whitening": Projection(mean=np.zeros(width), axes=np.eye(width))}, rows.numbers

    def _describe_each(
        self, rows: Features, labels: Positions, noise: Mask, kept: State
    ) -> tuple[list[State], Matrix]:
        """Each cluster's sphere, and how each row stands with it as if the row were new."""
        reduced = self.components == "kept"
        inputs = replace(rows, numbers=self.place(kept, rows)) if reduced else rows
        descriptions, columns = [], []
        for label in range(labels.max() + 1):
            sound = labels == label
            sound[sound] = ~wild_rows(rows.numbers[sound])
            description, distances = self.describe(inputs, sound, sound & ~noise)
            descriptions.append(description | {"space": kept} if reduced else description)
            columns.append(distances)
        return descriptions, standings(descriptions, np.column_stack(columns))

    def _cluster(self, points: Matrix) -> tuple[Matrix, Peaks]:
        peaks = density_peaks(points, self.clusters, self.cutoff)
        if self.clusters is None and points.shape[1] > 2:
            # Modes lie along the leading components, and many others can blur them.
            plain = density_peaks(points[:, :2], None, self.cutoff)
            if len(plain.centres) > len(peaks.centres):
                points, peaks = points[:, :2], plain
        sizes = np.bincount(peaks.labels[~peaks.noise], minlength=self.clusters or 1)
        if self.clusters and sizes.min() < FEWEST_ROWS:
            raise TundishError(
                f"the rows do not form {count(self.clusters, 'cluster')} of at least"
                f" {FEWEST_ROWS} rows each. Ask for fewer, or leave the number to it."
            )
        return points, peaks


def _unrounded(rows: Matrix) -> Matrix:
    """Spread the readings of a coarse gauge over its steps, or each would be a peak of its own."""
    steps = np.zeros(rows.shape[1])
    for column, values in enumerate(rows.T):
        levels, repeats = np.unique(values, return_counts=True)
        # An estimated blank stands alone, and a setting has fewer levels than a gauge.
        levels = levels[repeats > 1]
        if len(levels) >= _GAUGE_LEVELS and np.median(np.repeat(repeats, repeats)) > _GAUGE_REPEATS:
            steps[column] = np.quantile(np.diff(levels), 0.25, method="lower")
    return rows + steps * np.random.default_rng(0).uniform(-0.5, 0.5, rows.shape)


def _vague(shares: Matrix, labels: Positions, columns: int) -> int:
    """How many clusters have so few rows for each column that their sphere takes in other rows.

    A process that wanders slowly leaves such clumps, and each would hide faults from all spheres.
    """
    return sum(
        bool(np.sum(labels == label) / columns < _AMPLE * np.mean(share[labels != label] <= 1))
        for label, share in enumerate(shares.T)
    )


def _decision_graph(peaks: Peaks) -> State:
    """The rows that stand highest in the graph; the rest lie along its floor."""
    highest = np.argsort(-peaks.separation, kind="stable")[:_GRAPHED_ROWS]
    shown = np.union1d(highest, peaks.centres)
    return {
        "density": peaks.density[shown],
        "separation": peaks.separation[shown],
        "noise": np.flatnonzero(peaks.noise[shown]),
        "centres": np.searchsorted(shown, peaks.centres),
    }
