"""Writes one worksheet, a whole column of cells at a time.

A library that takes a cell at a time spends several times as long here as the rest of a check.
"""

import re
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.errors import TundishError
from tundish.plugins.formats.columns import joined
from tundish.plugins.formats.excel.cells import Column, Kind
from tundish.plugins.formats.excel.numformats import GENERAL
from tundish.plugins.formats.excel.package import BUILT_IN, letters_of
from tundish.plugins.formats.paths import open_target

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_FIRST_CUSTOM_FORMAT = 164
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINK = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_PARTS = {"workbook": "sheet.main", "styles": "styles", "worksheets/sheet1": "worksheet"}
_CONTROL = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_OPEN = {Kind.TEXT: ' t="inlineStr"><is><t xml:space="preserve">'}
_OPEN |= {Kind.BOOLEAN: ' t="b"><v>', Kind.ERROR: ' t="e"><v>'}


class SheetWriter:
    def __init__(self, path: Path, title: str, widths: Sequence[int]) -> None:
        self._path, self._title = path, title
        self._rows = 0
        self._styles = {GENERAL: 0}
        self._cleanup = ExitStack()
        file = self._cleanup.enter_context(open_target(path))
        archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._archive = self._cleanup.enter_context(archive)
        self._sheet = self._cleanup.enter_context(archive.open("xl/worksheets/sheet1.xml", "w"))
        sizes = "".join(
            f'<col min="{at}" max="{at}" width="{min(max(width + 2, 9), 40)}" customWidth="1"/>'
            for at, width in enumerate(widths, start=1)
        )
        sizes = sizes and f"<cols>{sizes}</cols>"
        self._sheet.write(f"<worksheet {_MAIN}>{sizes}<sheetData>".encode())

    @classmethod
    def headed(
        cls, path: Path, title: str | None, heading: Sequence[Column], body: Sequence[Column]
    ) -> "SheetWriter":
        """Start a sheet with its header rows, in columns wide enough for the first cells."""
        starts = (column.take(np.arange(min(len(column.kinds), 50))) for column in body)
        widths = [
            max(
                map(
                    len,
                    [*top.shown().drop_null().tolist()[-1:], *start.shown().drop_null().tolist()],
                ),
                default=0,
            )
            for top, start in zip(heading, starts, strict=True)
        ]
        writer = cls(path, title or "Sheet1", widths)
        writer.write(heading)
        return writer

    def write(self, columns: Sequence[Column]) -> None:
        if not columns or not (count := len(columns[0].kinds)):
            return
        if self._rows + count > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
            raise TundishError(f"{self._path.name}: the table is too large for Excel. Use CSV.")
        lines = pa.array(np.arange(self._rows, self._rows + count) + 1).cast(pa.string())
        cells = [self._cells(column, letters_of(at), lines) for at, column in enumerate(columns)]
        rows = pc.binary_join_element_wise(
            '<row r="', lines, '">', *cells, "</row>", "", null_handling="replace"
        )
        self._sheet.write(joined(rows))
        self._rows += count

    def close(self, merges: Sequence[tuple[int, int, int, int]] = ()) -> None:
        merged = "".join(
            f'<mergeCell ref="{letters_of(left)}{top + 1}:{letters_of(right - 1)}{bottom}"/>'
            for top, bottom, left, right in merges
        )
        merged = merged and f"<mergeCells>{merged}</mergeCells>"
        with self._cleanup:
            self._sheet.write(f"</sheetData>{merged}</worksheet>".encode())
            self._sheet.close()
            for member, xml in _package(self._title, list(self._styles)).items():
                with self._archive.open(member, "w") as file:
                    file.write(xml.encode())

    def _cells(self, column: Column, letters: str, lines: pa.Array) -> pa.Array:
        """Each cell's markup, or null for a blank. Text is always typed as text."""
        kinds = column.kinds
        content = pa.array(column.stored, from_pandas=True).cast(pa.string())
        if ((kinds == Kind.TEXT) | (kinds == Kind.ERROR)).any():
            content = pc.coalesce(content, _escaped(column.texts))
        opening = pa.array([_OPEN.get(kind, "><v>") for kind in Kind]).take(kinds)
        closing = pc.if_else(kinds == Kind.TEXT, "</t></is></c>", "</v></c>")
        return pc.binary_join_element_wise(
            f'<c r="{letters}', lines, self._style(column), opening, content, closing, ""
        )

    def _style(self, column: Column) -> pa.Array:
        timed = bool((column.stored[column.kinds == Kind.DATE] % 1).any())
        plain = {Kind.DATE: "yyyy-mm-dd" + " hh:mm:ss" * timed, Kind.TIME: "[h]:mm:ss"}
        pairs, which = np.unique(column.styles * len(Kind) + column.kinds, return_inverse=True)
        attributes = []
        for style, kind in zip(*np.divmod(pairs, len(Kind)), strict=True):
            if (code := column.codes[style]) == GENERAL:
                code = plain.get(kind, GENERAL)
            number = self._styles.setdefault(code, len(self._styles))
            attributes.append(f'" s="{number}"' if number else '"')
        return pa.array(attributes).take(which)


def _escaped(texts: pa.Array) -> pa.Array:
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        texts = pc.replace_substring(texts, sign, entity)
    texts = pc.replace_substring_regex(texts, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    odd = pc.match_substring_regex(texts, _CONTROL).fill_null(False)
    coded = [
        re.sub(_CONTROL, lambda sign: f"_x{ord(sign[0]):04X}_", text)
        for text in texts.filter(odd).to_pylist()
    ]
    return pc.replace_with_mask(texts, odd, pa.array(coded, pa.string()))


def _package(title: str, codes: Sequence[str]) -> dict[str, str]:
    """The parts that make one worksheet a workbook."""

    def links(**targets: str) -> str:
        each = (
            f'<Relationship Id="{k}" Type="{_LINK}/{k}" Target="{v}"/>' for k, v in targets.items()
        )
        space = f"{_SCHEMAS}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    overrides = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_CONTENT}.{kind}+xml"/>'
        for part, kind in _PARTS.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels"'
        f' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{overrides}</Types>",
        "_rels/.rels": links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINK}"><sheets>'
        f'<sheet name={quoteattr(title[:31])} sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": _stylesheet(codes),
    }


def _stylesheet(codes: Sequence[str]) -> str:
    built_in = {GENERAL: 0} | {code: number for number, code in BUILT_IN.items()}
    ids = {code: built_in.get(code, _FIRST_CUSTOM_FORMAT + at) for at, code in enumerate(codes)}
    custom = "".join(
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>'
        for code, number in ids.items()
        if code not in built_in
    )
    plain = 'fontId="0" fillId="0" borderId="0"'
    styles = "".join(
        f'<xf numFmtId="{n}" {plain} xfId="0" applyNumberFormat="1"/>' for n in ids.values()
    )
    return (
        f"<styleSheet {_MAIN}>{custom and f'<numFmts>{custom}</numFmts>'}"
        '<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        "<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>"
        f'<cellStyleXfs><xf numFmtId="0" {plain}/></cellStyleXfs><cellXfs>{styles}</cellXfs>'
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
