"""The page of control charts that `monitor` writes."""

from pathlib import Path
from typing import TYPE_CHECKING

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.contracts.report import Report

if TYPE_CHECKING:
    from tundish.results.monitor import MonitorResult

_FINDINGS_SHOWN = 30


class MonitorPage(Report["MonitorResult"]):
    """Show the control charts, the alarms, and the spheres and clusters behind them."""

    name = "monitor_html"
    job = "monitor"

    def write(self, result: "MonitorResult", path: Path) -> None:
        from tundish.plugins.reports import control_charts
        from tundish.plugins.reports.page import write_page

        shown = result.findings.dropna(subset="row").head(_FINDINGS_SHOWN).fillna({"column": ""})
        write_page(
            "monitor.html",
            path,
            result=result,
            overview=control_charts.overview(result),
            drivers=control_charts.drivers(result),
            sections=list(control_charts.sections(result)),
            findings=shown[["row", "column", "message"]].to_numpy().tolist(),
        )


@hookimpl
def tundish_plugins() -> list[type[Plugin]]:
    return [MonitorPage]
