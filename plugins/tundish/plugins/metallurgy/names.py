"""Reads what an alloy's name says about it."""

import re
from unicodedata import normalize

from tundish import Function
from tundish.contracts.values import Texts
from tundish.plugins.metallurgy.elements import ATOMIC_MASSES, BASE_METALS

_TRIMMINGS = re.compile(r"(?i)([-\s]+(T\d{1,4}|H\d{1,3}|F|O)|\s*(alloy|[铝镁]?合金))$")
_BASES = {
    "Mg": re.compile(r"(?i)(mg|(AZ|AM|AS|AE|AJ|ZK|ZE|ZM|WE|EZ|QE) ?\d)"),
    "Al": re.compile(
        r"(?i)(al(?!loy)|(ZL|YL|ADC|LM|LY|AA|AC) ?\d|EN A[CW]|[AB]\d{3}(\.\d)?$|\dA\d\d)"
    ),
    "Cu": re.compile(r"(?i)(Z?Cu|brass|bronze)"),
    "Zn": re.compile(r"(?i)(Z?Zn|ZA-? ?\d|zamak)"),
}
_WROUGHT = {"2": "Al-Cu", "3": "Al-Mn", "4": "Al-Si", "5": "Al-Mg", "6": "Al-Mg-Si", "7": "Al-Zn"}
_CHINESE = {"铝": "Al-", "镁": "Mg-", "硅": "Si-", "铜": "Cu-", "锌": "Zn-", "锰": "Mn-"}


class AlloyName(Function):
    """A grade without its temper: A356-T6 gives A356."""

    name = "alloy_name"
    takes = ("text",)

    def call(self, grade: Texts) -> Texts:
        return grade.map(lambda name: _TRIMMINGS.sub("", name[:80]) or None)


class BaseInName(Function):
    """The base metal that a grade's or series' name implies: AZ80 gives Mg."""

    name = "base_in_name"
    takes = ("text",)

    def call(self, name: Texts) -> Texts:
        return name.map(
            lambda one: next((b for b, form in _BASES.items() if form.match(one)), None)
        )


class SeriesInName(Function):
    """A series in one spelling: `Al-Si系`, `AlSi` and `4xxx` all give Al-Si."""

    name = "series_in_name"
    takes = ("text",)

    def call(self, name: Texts) -> Texts:
        return name.map(_series)


def _series(name: str) -> str | None:
    text = normalize("NFKC", name[:80]).translate(str.maketrans(_CHINESE))
    if family := re.match(r"(?i)(?:AA|Al)? ?(\d)(xxx|000|系)", text):
        return _WROUGHT.get(family[1])
    words = re.findall(r"[A-Za-z]+", re.sub(r"(?i)series|alloys?|wt", " ", text))
    symbols = [one.capitalize() for word in words for one in re.findall(r"..?", word)]
    is_series = (
        len(symbols) > 1 and symbols[0] in BASE_METALS and set(symbols) <= set(ATOMIC_MASSES)
    )
    return "-".join(symbols) if is_series else None
