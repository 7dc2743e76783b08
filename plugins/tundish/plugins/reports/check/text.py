"""The user's text, as the reports need it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def column_names(headers: Sequence[str]) -> Iterator[str]:
    """What the findings call each column."""
    seen = Counter[str]()
    for position, header in enumerate(headers, start=1):
        name = " ".join(filter(None, map(str.strip, header.splitlines()))) or f"column {position}"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"
