"""The pages that go beside the tables of complete, predict and design."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tundish.contracts.plugin import Plugin, hookimpl
from tundish.contracts.report import Report

if TYPE_CHECKING:
    from tundish.plugins.reports.charts import Chart, Ranking
    from tundish.results.validation import Validation


class _Page(Report[Any]):
    def write(self, result: Any, path: Path) -> None:
        from tundish.plugins.reports.page import write_page

        write_page(f"{self.job}.html", path, result=result, charts=_charts, confusion=_confusion)


class CompletePage(_Page):
    """Show which cells were filled, by which model, and whether filling helped."""

    name = "complete_html"
    job = "complete"


class PredictPage(_Page):
    """Show the predictions, and how the models did on rows that they had not seen."""

    name = "predict_html"
    job = "predict"


class DesignPage(_Page):
    """Show each candidate beside the known row that is most like it."""

    name = "design_html"
    job = "design"


def _charts(validation: "Validation") -> "list[Chart | Ranking]":
    from tundish.plugins.reports.charts import Chart, Ranking

    names = sorted(validation.errors, key=validation.errors.__getitem__)
    ranking = Ranking(
        f"{validation.measure.capitalize()} on held-out rows",
        [*names, "a blind guess"],
        [*(validation.errors[name] for name in names), validation.blind_error],
        show=validation.amount,
        tones=["main", *["muted"] * len(names)],  # type: ignore[list-item]
    )
    if validation.classes:
        return [ranking]
    unit = f" ({validation.unit})" if validation.unit else ""
    title = f"Predicted against measured, by {validation.winner}"
    plot = Chart(title, x_label=f"Measured{unit}", y_label=f"Predicted{unit}", height=300)
    return [plot.diagonal().points(validation.measured, validation.predicted), ranking]


def _confusion(validation: "Validation") -> list[list[object]]:
    """A row per measured class: its name, then how often each class was predicted."""
    codes = range(len(validation.classes))
    answers = (validation.predicted[validation.measured == code] for code in codes)
    return [
        [name, *(int((given == code).sum()) for code in codes)]
        for name, given in zip(validation.classes, answers, strict=True)
    ]


@hookimpl
def tundish_plugins() -> Iterable[type[Plugin]]:
    return [CompletePage, PredictPage, DesignPage]
