"""How many rows each class should end up with, and the steps that every balancer takes."""

from abc import abstractmethod
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from tundish import Balancer
from tundish.contracts.balancer import Balanced
from tundish.contracts.format import Mask, Positions
from tundish.wording import figure

Clusters = Annotated[int, Field(ge=1, le=1000, description="The most k-means clusters per class.")]


class Resampler(Balancer):
    """Shrinks the largest class and grows the others. Each subclass says by how much, and how."""

    r2: float = Field(
        1, ge=1, allow_inf_nan=False, description="Rows of the largest class per row of another."
    )

    @abstractmethod
    def sizes(self, counts: list[int], notes: list[str]) -> tuple[int, int]:
        """The rows to keep of the largest class, and the least that any other should have.

        `counts` holds the size of each class, largest first.
        """

    def shrink(
        self, rows: pd.DataFrame, members: Mask, size: int, random: np.random.Generator
    ) -> Positions:
        """The positions of the members to keep."""
        return random.choice(np.flatnonzero(members), size, replace=False)

    def grow(
        self,
        rows: pd.DataFrame,
        members: Mask,
        extra: int,
        random: np.random.Generator,
        label: str,
        notes: list[str],
    ) -> pd.DataFrame:
        """New rows like the members."""
        return rows.iloc[random.choice(np.flatnonzero(members), extra)]

    def balance(self, rows: pd.DataFrame, labels: pd.Series, seed: int) -> Balanced:
        random = np.random.default_rng(seed)
        codes, names = pd.factorize(labels)
        counts = np.bincount(codes)
        largest, *others = order = np.argsort(-counts, kind="stable")
        notes: list[str] = []
        keep, least = self.sizes(counts[order].tolist(), notes)

        kept = np.ones(len(rows), dtype=bool)
        if keep < counts[largest]:
            kept = codes != largest
            kept[self.shrink(rows, codes == largest, keep, random)] = True
        made, made_labels = [rows.iloc[:0]], []
        for code in others:
            if (extra := least - int(counts[code])) > 0:
                made.append(self.grow(rows, codes == code, extra, random, names[code], notes))
                made_labels += [names[code]] * extra
        return Balanced(
            np.flatnonzero(kept), pd.concat(made, ignore_index=True), made_labels, notes
        )


class TwoWayResampler(Resampler):
    """Meets both of the paper's ratios, as far as it can without dropping a minority row."""

    r1: float = Field(1, gt=0, allow_inf_nan=False, description="Rows before per row after.")

    def sizes(self, counts: list[int], notes: list[str]) -> tuple[int, int]:
        majority, *minorities = counts
        asked = round(min(sum(counts) / self.r1 / (self.r2 + len(minorities)), sum(counts)))
        least = max(minorities[0], min(asked, round(majority / self.r2)))
        keep = round(min(majority, self.r2 * least))
        r1 = figure(sum(counts) / (keep + least * len(minorities)), 3)
        if least > asked:
            notes.append(
                f"r1 was lowered from {self.r1:g} to {r1}, so that no minority row is dropped."
            )
        elif least < asked:
            notes.append(f"r1 is {r1}, not {self.r1:g}, because the largest class never grows.")
        if round(majority / self.r2) < least:
            notes.append(f"The classes were already closer than r2 = {self.r2:g} asks.")
        return keep, least


def quotas(sizes: list[int], total: int) -> NDArray[np.int64]:
    """Share out `total` in proportion to the sizes; the largest remainders get the odd ones."""
    shares, remainders = np.divmod(np.array(sizes) * total, sum(sizes))
    shares[np.argsort(-remainders, kind="stable")[: total - shares.sum()]] += 1
    return np.asarray(shares, dtype=np.int64)
