"""What a cell looks like, for telling titles, headers and rows apart. Nothing is parsed here."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

_VALUE = re.compile(r"[<>≤≥~＜＞$€£]?\s*[-+−]?[.,]?\d[\d\s.,:/%'’TZeE+\-–~年月日]*")
_SYMBOL = (
    r"(?:[kmcµμunMGd]?(?:m|g|s|Pa|N|J|W|V|A|Hz|[lL]|bar|mol|Ω|S|Nm|Wh)|h|hrs?|min|sec|t|K|rpm|psi"
    r"|ksi|in|ft|lbs?|kgf|r|1|H(?:BW?|V|R[ABC]?)|pp[mb]|pcs|[°º]\s?[CF]?|℃|℉|deg\s?[CF]?"
    r"|(?:(?i:wt|at|vol|mass|mol)\.?[ -]?)?[%％‰])(?:\^?-?[23]|[²³]|⁻¹)?"
)
_UNIT = re.compile(rf"{_SYMBOL}(?:[/·*. ]{_SYMBOL})*|[(\[（].{{1,20}}[)\]）]|[CF]")
_NO_UNIT = re.compile(r"[-–—/]*|\[-?\]|\(-?\)|(?i:units?:?)|单位")
_NO_VALUE = re.compile(r"(?i)\W*(n\W?[ad]|nan|null|none|blank|missing|error|bal|余量)?\W*|#.*")


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, a date or a time, as no label does."""
    return bool(_VALUE.fullmatch(cell.strip()))


def stands_for_no_value(cell: str) -> bool:
    return bool(_NO_VALUE.fullmatch(cell))


def stands_for_no_unit(cell: str) -> bool:
    return bool(_NO_UNIT.fullmatch(cell))


def ends_in_unit(label: str) -> bool:
    return label.endswith(("%", "％", ")", "）", "]"))


def are_labels(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return 2 * sum(map(is_value, filled)) < len(filled)


def are_units(cells: Iterable[str]) -> bool:
    stated = [cell for cell in cells if not stands_for_no_unit(cell)]
    units = [cell for cell in stated if _UNIT.fullmatch(cell)]
    return 3 * sum(cell in "%％‰" or not stands_for_no_value(cell) for cell in units) > 2 * len(
        stated
    )


def count_up(cells: Sequence[str]) -> bool:
    """Years, wavelengths and column numbers make headers too."""
    values = [cell.strip() for cell in cells if is_value(cell)]
    if not values or not all(cell.isdecimal() and len(cell) < 10 for cell in values):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(values)}
    if values[0] == "0":
        return len(values) == len(cells) and steps <= {1}
    return len(steps) == 1 and min(steps) > 0 and len(values) >= (3 if len(values[0]) > 2 else 6)


def shape(cell: str) -> str:
    """`H12` and `K07` have the same shape."""
    return "".join(
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else c for c in cell
    )
