"""The page that shows each mined rule in words, with its counts and plots."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.contracts.report import Report
from tundish.results.mine import MinedRule, MineResult, Profile

if TYPE_CHECKING:
    from tundish.plugins.reports.charts import Chart, Ranking, Tone


class MiningPage(Report[MineResult]):
    """Show each rule in words, with its counts and a small plot of each condition."""

    name = "mine_html"
    job = "mine"

    def write(self, result: MineResult, path: Path) -> None:
        from tundish.plugins.reports.page import write_page

        write_page("mine.html", path, result=result, plot=_plot)


def _plot(profile: Profile, rule: MinedRule, label: str) -> "Chart | Ranking":
    from tundish.plugins.reports.charts import Chart, Ranking
    from tundish.plugins.reports.page import percent

    tone: Tone = "bad" if rule.is_failure else "good"
    rows, inside = np.array(profile.rows), np.array(profile.inside)
    shares = np.where(rows, profile.hits / np.maximum(rows, 1), np.nan)
    if profile.categories:
        tones: list[Tone] = [tone if covered else "muted" for covered in inside]
        return Ranking(
            profile.quantity, profile.categories, shares.tolist(), full=1, show=percent, tones=tones
        )
    y_label = f"% of rows where {label} is {rule.then}"
    chart = Chart(profile.quantity, y_label=y_label, height=110, y_range=(0, 100))
    chart.histogram(np.where(inside, np.nan, 100 * shares), profile.edges, tone="muted")
    chart.histogram(np.where(inside, 100 * shares, np.nan), profile.edges, tone=tone)
    for cut in profile.cuts:
        chart.vertical(cut, tone="ink")
    return chart


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [MiningPage]
