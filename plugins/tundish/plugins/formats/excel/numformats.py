"""The number formats that change what a cell means: percent, and digits padded into a code.

A format that only rounds is not followed, since the checks need every digit.
"""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tundish.plugins.formats.columns import as_text

GENERAL = "General"
_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|.')


def seen(stored: NDArray[np.float64], code: str) -> NDArray[np.float64]:
    if "%" not in _tokens(code):
        return stored
    # Through the digits, since 0.07 * 100 is 7.000000000000001.
    return np.array([float(f"{number:.15g}") for number in (stored * 100).tolist()])


@cache
def is_code(code: str) -> bool:
    """Whether a format pads whole numbers with zeros, as `0000` and `"H"00-000` do."""
    tokens = _tokens(code)
    return tokens.count("0") > 1 and not set(tokens) & set(".,%Ee/?")


def spell(stored: NDArray[np.float64], code: str) -> pa.Array:
    text = as_text(pa.array(seen(stored, code)))
    if is_code(code):
        padded = [
            _padded(digits, code) if digits.isdecimal() else digits for digits in text.tolist()
        ]
        return pa.array(padded, pa.string())
    if places := re.search(r"\.(0+)(?!.*E)", "".join(t for t in _tokens(code) if len(t) == 1)):
        text = pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.")
        for _ in places[1]:
            text = pc.replace_substring_regex(text, rf"(\.\d{{0,{len(places[1]) - 1}}})$", r"\10")
    return pc.binary_join_element_wise(text, "%", "") if "%" in _tokens(code) else text


@cache
def _tokens(code: str) -> list[str]:
    """The parts of the section for positive numbers, without colours, locales and spacing."""
    tokens = [token for token in _TOKEN.findall(code) if token[0] not in "[_*"]
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _padded(digits: str, code: str) -> str:
    tokens = _tokens(code)
    first = next(at for at, token in enumerate(tokens) if token in "0#")
    shown = ""
    for at, token in reversed(list(enumerate(tokens))):
        if token in "0#":
            cut = 0 if at == first else -1
            token, digits = digits[cut:] or token.strip("#"), digits[:cut]
        shown = token.strip('"').removeprefix("\\") + shown
    return shown
