"""Puts number columns on one scale and fills their blanks, for detectors that need a matrix."""

from typing import Self

import numpy as np

from tundish.contracts.detector import Matrix
from tundish.detection.record import Floats, Positions, Record

_TRIMMED = 0.01
_OUTSIDE_BULK = 0.15
_BULK_WIDTHS = 10
_PARTNERS = 3
_FARTHEST = 1e12


class Scaler(Record):
    centre: Floats
    spread: Floats
    known: Positions
    """The columns that had any value in training. The others are passed over."""
    partners: Positions
    """For each column, those that it follows most closely, best first."""
    slopes: Floats

    @classmethod
    def fit(cls, numbers: Matrix) -> Self:
        blank = np.isnan(numbers)
        filled = np.maximum(len(numbers) - blank.sum(axis=0), 1)
        ordered = np.array(numbers, order="F")
        ordered.sort(axis=0)
        # The extremes are pulled in, or one sensor code would flatten its whole column.
        trim = np.minimum(np.ceil(_TRIMMED * filled).astype(int), (filled - 1) // 2)
        low, high = np.take_along_axis(ordered, np.array([trim, filled - 1 - trim]), axis=0)
        # So are values far beyond the bulk, however many of them there are.
        edge = np.minimum(np.ceil(_OUTSIDE_BULK * filled).astype(int), (filled - 1) // 2)
        lower, upper = np.take_along_axis(ordered, np.array([edge, filled - 1 - edge]), axis=0)
        reach = np.where(upper > lower, _BULK_WIDTHS * (upper - lower), np.inf)
        low, high = np.maximum(low, lower - reach), np.minimum(high, upper + reach)
        # One array serves every step, since on a wide table new memory costs more than the sums.
        offsets = numbers.clip(low, high, out=ordered.ravel("F").reshape(numbers.shape))
        offsets[blank] = 0
        centre = np.where(low < high, offsets.sum(axis=0) / filled, np.nan_to_num(low))
        offsets -= centre
        offsets[blank] = 0
        products = offsets.T @ offsets
        spread = np.sqrt(np.diag(products) / filled)
        if not spread.all():
            untamed = np.sqrt(np.nansum(np.square(numbers - centre), axis=0) / filled)
            nominal = np.where(centre == 0, 1, np.abs(centre)) / 1000
            spread = np.where(spread > 0, spread, np.where(untamed > 0, untamed, nominal))
        links = products / np.outer(spread, spread) / np.maximum.outer(filled, filled)
        np.fill_diagonal(links, 0)
        partners = np.argsort(-np.abs(links), axis=1, kind="stable")[:, :_PARTNERS]
        return cls(
            centre=centre,
            spread=spread,
            known=np.flatnonzero(~blank.all(axis=0)),
            partners=partners,
            slopes=np.take_along_axis(links, partners, axis=1),
        )

    def scale(self, numbers: Matrix) -> Matrix:
        """In standard deviations from the centre. Blanks stay."""
        scaled = numbers - self.centre
        scaled /= self.spread
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

    def matrix(self, numbers: Matrix) -> Matrix:
        """Scaled, and each blank estimated from its row, so that it does not make the row odd."""
        scaled = self.scale(numbers)
        rows, columns = np.divmod(np.flatnonzero(np.isnan(scaled)), scaled.shape[1])
        guesses = np.zeros(len(rows))
        for partner, slope in zip(self.partners.T[::-1], self.slopes.T[::-1], strict=True):
            guess = scaled[rows, partner[columns]].clip(-3, 3) * slope[columns]
            guesses = np.where(np.isnan(guess), guesses, guess)
        scaled[rows, columns] = guesses
        return scaled if len(self.known) == len(self.centre) else scaled.take(self.known, axis=1)
