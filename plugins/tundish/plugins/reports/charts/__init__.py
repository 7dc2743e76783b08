"""Charts that a template prints with `{{ chart }}`. They take their look from style.css."""

from tundish.plugins.reports.charts.chart import Chart
from tundish.plugins.reports.charts.layers import Tone
from tundish.plugins.reports.charts.ranking import Ranking

__all__ = ["Chart", "Ranking", "Tone"]
