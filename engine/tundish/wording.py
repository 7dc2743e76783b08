"""Phrases that every message shares."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], last: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short after `most` items."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def figure(value: float, digits: int = 10) -> str:
    """A number without the noise of binary arithmetic."""
    return f"{float(f'{value:.{digits}g}') + 0.0:.15g}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    spellings = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[close[0]]}"?' if close else ""


def aligned(rows: Sequence[Sequence[object]], indent: str = "  ") -> str:
    """A plain-text table whose columns line up. Numbers stand on the right."""
    texts = [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    numeric = [any(type(cell) is int for cell in column) for column in zip(*rows, strict=True)]

    def pad(text: str, width: int, right: bool) -> str:
        gap = " " * (width - _width(text))
        return gap + text if right else text + gap

    return "\n".join(indent + "  ".join(map(pad, row, widths, numeric)).rstrip() for row in texts)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
