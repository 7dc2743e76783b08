"""Recognises the columns that Tundish itself wrote, which are never inputs to a later command."""

from collections.abc import Sequence

SYNTHETIC = ""
"""The key of the mark that covers whole rows."""
_ESTIMATES = ("_low", "_high", "_probability", "_filled", "_outside")
_ABOUT_ROWS = ("source", "target_met", "target_chance", "main_parts", "nearest_row", "nearest_name")


def own_columns(
    headers: Sequence[str], undeclared: Sequence[int]
) -> tuple[set[int], dict[str, int]]:
    """Their positions, and among them the marks: synthetic rows, and each column's filled cells."""
    free = {headers[at]: at for at in undeclared}
    own: set[int] = set()
    marks: dict[str, int] = {}
    if "synthetic" in free:
        own.add(marks.setdefault(SYNTHETIC, free["synthetic"]))
    for name in headers:
        # Without the mark, `X_low` and `X_high` are the user's own limits.
        if f"{name}_filled" in free:
            own |= {free[name + ending] for ending in _ESTIMATES if name + ending in free}
            marks[name] = free[f"{name}_filled"]
    if marks.keys() - {SYNTHETIC}:
        own |= {free[name] for name in _ABOUT_ROWS if name in free}
    return own, marks
