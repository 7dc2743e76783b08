"""Reads from an .xlsx package what calamine does not give: number formats and bare formulas."""

import html
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from tundish.errors import TundishError
from tundish.plugins.formats.excel.numformats import GENERAL

MOST_UNPACKED_BYTES = 1 << 30
MOST_CELLS = 40_000_000

# The built-in formats of ECMA-376, part 1, 18.8.30. Ids 27 to 36 and 50 to 58 are dates.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "mm-dd-yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mmss.0",
    48: "##0.0E+0",
    49: "@",
}
_PLACE = rb"""r=["']([A-Z]+)(\d+)["']"""


def refuse_if_huge(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MOST_UNPACKED_BYTES:
        raise TundishError(
            f"{name} unpacks to {size >> 20:,} MB. The limit is {MOST_UNPACKED_BYTES >> 20:,} MB."
            " Save the sheet as CSV, which has no limit."
        )


class SheetXml:
    """One worksheet's markup. It is searched by pattern, as a parser would be far slower."""

    def __init__(self, path: Path, sheet: str) -> None:
        with zipfile.ZipFile(path) as archive:
            [book] = [
                part for kind, part in _links(archive, "").values() if kind == "officeDocument"
            ]
            links = _links(archive, book)
            entries = _parsed(archive, book).iterfind("{*}sheets/{*}sheet")
            entry = next(entry for entry in entries if entry.get("name") == sheet)
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            self._xml = _normalised(archive.read(links[link][1]))
            styles = [part for kind, part in links.values() if kind == "styles"]
            self.codes = _codes(_parsed(archive, styles[0])) if styles else [GENERAL]

    @property
    def has_merges(self) -> bool:
        return b"<mergeCell " in self._xml

    def area(self) -> int:
        """The cells up to the last row and column in use, all of which calamine would allocate."""
        last = self._xml.rfind(b"<c ", 0, max(self._xml.rfind(b"</c>"), 0))
        place = re.compile(_PLACE).search(self._xml, max(last, 0))
        far = set(re.findall(rb"""r=["']([A-Z]{2,})\d+["'][^>/]*>""", self._xml))
        return max([26, *(_column(letters) + 1 for letters in far)]) * int(place[2] if place else 0)

    def styles(self, shape: tuple[int, int], start: tuple[int, int]) -> NDArray[np.int32]:
        """Each cell's position in `codes`, for the area of `shape` whose corner is `start`."""
        styles = np.zeros(shape, np.int32)
        marked = "|".join(str(at) for at, code in enumerate(self.codes) if code != self.codes[0])
        pattern = rb"""<c (?=[^>]*?\bs=["'](%b)["'])[^>]*?\b%b""" % (marked.encode(), _PLACE)
        if found := marked and re.findall(pattern, self._xml):
            ids, letters, numbers = zip(*found, strict=True)
            positions = {name: _column(name) - start[1] for name in set(letters)}
            columns = np.array(list(map(positions.__getitem__, letters)))
            rows = np.array(list(map(int, numbers))) - 1 - start[0]
            inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
            styles[rows[inside], columns[inside]] = np.array(list(map(int, ids)))[inside]
        return styles

    def uncalculated(self) -> Iterator[tuple[int, int, str]]:
        """The row, column and text of each formula that was saved without its result."""
        for found in re.finditer(rb"</f>(?:<v ?/>|<v></v>)?</c>", self._xml):
            cell = self._xml[self._xml.rfind(b"<c ", 0, found.start()) : found.start()]
            if b't="str"' not in cell and (place := re.search(_PLACE, cell)):
                formula = html.unescape(cell.rpartition(b">")[2].decode())
                yield int(place[2]) - 1, _column(place[1]), f"={formula}"


def letters_of(column: int) -> str:
    return (letters_of(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _column(letters: bytes) -> int:
    return sum((code - ord("@")) * 26**at for at, code in enumerate(reversed(letters))) - 1


def _normalised(xml: bytes) -> bytes:
    """Some programs put a prefix on every tag, or leave out the cells' addresses."""
    if prefix := re.search(rb"<(\w+:)worksheet\b", xml[:2000]):
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    if not re.search(rb"<c(?! r=)(?:>| (?![^>]*\br=))", xml):
        return xml
    row, column = 0, -1

    def addressed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        stated = re.search(rb"""\br=["']([A-Z]*)(\d+)""", tag[0])
        if tag[1] == b"row":
            row, column = int(stated[2]) if stated else row + 1, -1
        else:
            column = _column(stated[1]) if stated else column + 1
            if not stated:
                return f'<c r="{letters_of(column)}{row}"'.encode() + tag[0][2:]
        return tag[0]

    return re.sub(rb"<(row|c)\b[^>]*>", addressed, xml)


def _parsed(archive: zipfile.ZipFile, part: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(part))


def _links(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the member of each part that `part` refers to."""
    folder, name = posixpath.split(part)
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
    }


def _codes(styles: ElementTree.Element) -> Sequence[str]:
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    known = BUILT_IN | {int(one.attrib["numFmtId"]): one.attrib["formatCode"] for one in custom}
    ids = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return [known.get(number, GENERAL) for number in ids] or [GENERAL]
