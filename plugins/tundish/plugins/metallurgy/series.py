"""Tells an alloy's base metal and series from its composition."""

import numpy as np
import pyarrow as pa

from tundish import Function
from tundish.contracts.format import Positions
from tundish.contracts.sentences import either, join
from tundish.contracts.values import Group, Note, Texts, Truths
from tundish.plugins.metallurgy.elements import amounts, largest, lists_base


class BaseMetal(Function):
    """The balance, or else the main element. If that is not listed, the first hint that can be."""

    name = "base_metal"
    takes = ("group", "text", "...")

    def call(self, composition: Group, *hints: Texts) -> Texts:
        names, lines = amounts(composition)
        main = np.where(lists_base(lines), largest(lines)[0], -1)
        for at, name in enumerate(names):
            main[composition[name].noted(Note.BALANCE)] = at
        base = _named(names, main).strings
        stated = np.vstack([~np.isnan(lines), np.zeros(composition.rows, bool)])
        for hint in hints:
            # An element that is listed as a minor one cannot be the base.
            possible = ~stated[_place_among(names, hint), np.arange(composition.rows)]
            base = either(
                base.is_null().to_numpy(zero_copy_only=False) & possible, hint.strings, base
            )
        return Texts.of(base)


class AlloySeries(Function):
    """The base metal and the largest other element, such as Al-Si."""

    name = "alloy_series"
    takes = ("group", "text")

    def call(self, composition: Group, base: Texts) -> Texts:
        names, lines = amounts(composition)
        is_base = np.arange(len(names))[:, None] == _place_among(names, base)
        second = _named(names, largest(np.where(is_base, 0, lines))[0])
        return Texts.of(
            either(base.known & second.known, join(base.strings, "-", second.strings), None)
        )


class SeriesAgrees(Function):
    """Whether an alloy's series fits a stated one. Al-Mg-Si fits both Al-Mg and Al-Si."""

    name = "series_agrees"
    takes = ("group", "text", "text")

    def call(self, composition: Group, found: Texts, stated: Texts) -> Truths:
        pairs = Texts.of(join(found.strings, "\n", stated.strings))
        split = [pair.split("\n", 1) for pair in pairs.labels.to_pylist()]
        agrees = pairs.spread([bool(_pairs(one) & _pairs(other)) for one, other in split], False)
        same_base = pairs.spread([one[:2] == other[:2] for one, other in split], False)
        names, lines = amounts(composition)
        is_listed = np.vstack([~np.isnan(lines), np.zeros(composition.rows, bool)])
        second = _place_among(names, stated.map(lambda series: series.partition("-")[2][:2]))
        # A row that lists some elements, but not the one that the series is named for, cannot tell.
        partial = is_listed.any(axis=0) & ~is_listed[second, np.arange(composition.rows)]
        return Truths.of(agrees, found.known & stated.known & (agrees | ~same_base | ~partial))


def _pairs(series: str) -> set[str]:
    if series.startswith(("Al-Mg-Si", "Al-Si-Mg")):
        return {"Al-Mg", "Al-Si"}
    return {"-".join(series.split("-")[:2])}


def _named(names: list[str], places: Positions) -> Texts:
    return Texts(places.astype(np.int32), pa.array(names, pa.string()))


def _place_among(names: list[str], symbols: Texts) -> Positions:
    places = [names.index(one) if one in names else -1 for one in symbols.labels.to_pylist()]
    return symbols.spread(places, -1)
