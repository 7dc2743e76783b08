"""The reports that `check` writes."""

from pathlib import Path

from tundish.contracts.destination import CheckReport, Destination
from tundish.contracts.plugin import Plugin, hookimpl


class CheckPage(CheckReport):
    """Show the verdict, findings, rules and columns on one page that works offline."""

    name = "html"
    always = True

    def watch(self, path: Path) -> Destination:
        from tundish.plugins.reports.check.overview import PageWriter

        return PageWriter(path)


class MarkedWorkbook(CheckReport):
    """Copy the table to a workbook, with the bad cells coloured and the reasons as comments."""

    name = "workbook"
    file_name = "marked.xlsx"

    def watch(self, path: Path) -> Destination:
        from tundish.plugins.reports.check.workbook import WorkbookWriter

        return WorkbookWriter(path)


class JUnit(CheckReport):
    """List each rule as a test case, for a scheduler or a CI server."""

    name = "junit"
    file_name = "junit.xml"

    def watch(self, path: Path) -> Destination:
        from tundish.plugins.reports.check.junit import JUnitWriter

        return JUnitWriter(path)


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [CheckPage, MarkedWorkbook, JUnit]
