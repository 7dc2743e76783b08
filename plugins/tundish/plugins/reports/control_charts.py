"""The charts of the monitoring page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tundish.contracts.detector import Matrix, State
from tundish.contracts.format import Mask
from tundish.plugins.detectors.spheres.base import SphereDetector, standings
from tundish.plugins.detectors.spheres.columns import standardised
from tundish.plugins.numerics import sphere as spheres
from tundish.plugins.reports.charts import Chart, Ranking
from tundish.results.monitor import Evidence, MonitorResult
from tundish.wording import count

_MOST_DRIVERS = 8
_GRID = 70
_MARGINS = (0.5, 1, 2, 4)


@dataclass(frozen=True)
class Section:
    """One detector's spheres."""

    title: str
    rows: int
    distances: list[Chart]
    pictures: list[Chart]


def overview(result: MonitorResult) -> list[Chart]:
    scores = result.scores
    titles = {"score": "Score of each row"}
    if result.ewma:
        titles["ewma"] = f"Smoothed score (EWMA, weight {result.ewma:g})"
    charts = []
    for name, title in titles.items():
        rows, values = scores["row"].to_numpy(), scores[name].to_numpy(dtype=float)
        chart = Chart(title, x_label="Row", y_label="0 is typical, 1 is the limit")
        chart.line(rows, values).horizontal(1, label="Limit")
        charts.append(chart.marked(rows[values > 1], values[values > 1], label="Alarm"))
    return charts


def drivers(result: MonitorResult) -> Ranking:
    most = dict(list(result.drivers.items())[:_MOST_DRIVERS])
    return Ranking("Alarms that name each column", list(most), list(most.values()))


def sections(result: MonitorResult) -> Iterator[Section]:
    for evidence in result.evidence:
        if isinstance(detector := evidence.detector, SphereDetector):
            distances = detector.distances(evidence.state, evidence.rows)
            shares = standings(evidence.state["descriptions"], distances)
            best, alarms = shares.argmin(axis=1), shares.min(axis=1) > 1
            pictures = [_boundaries(detector, evidence, best, alarms)]
            if "graph" in evidence.state:
                pictures.append(_decision_graph(evidence.state["graph"]))
            yield Section(
                evidence.title, len(best), list(_distances(evidence, distances, best)), pictures
            )


def _distances(evidence: Evidence, distances: Matrix, best: NDArray[np.intp]) -> Iterator[Chart]:
    """A D² chart for each sphere, of the rows that it fits best."""
    descriptions = evidence.state["descriptions"]
    for label, description in enumerate(descriptions):
        rows, values = evidence.row_numbers[best == label], distances[best == label, label]
        name = f"Cluster {label + 1}" if len(descriptions) > 1 else "Distance from the centre"
        limit, beyond = description["limit"], values > description["limit"]
        # One very distant row would flatten all the others, so it is drawn on the top edge.
        low = min(values.min(initial=limit), description["squared_radius"])
        ceiling = max(1 + description["sphere"]["centre"], limit + (limit - low) / 2)
        chart = Chart(
            f"{name} (learned from {count(description['rows'], 'row')})",
            x_label="Row",
            y_label="D²",
            height=160,
            x_range=(evidence.row_numbers[0], evidence.row_numbers[-1]),
            y_range=(low, max(limit, min(values.max(initial=limit), ceiling))),
        )
        chart.points(rows[~beyond], values[~beyond], tone=_tone(label, descriptions))
        chart.marked(rows[beyond], values[beyond], label="Alarm")
        chart.horizontal(description["squared_radius"], label="R²", tone="muted")
        yield chart.horizontal(limit, label="Limit")


def _boundaries(
    detector: SphereDetector, evidence: Evidence, best: NDArray[np.intp], alarms: Mask
) -> Chart:
    state, flat = evidence.state, np.empty((len(best), 2))
    descriptions, rows = state["descriptions"], standardised(state["scale"], evidence.rows)
    for label, description in enumerate(descriptions):
        flat[best == label] = detector.flatten(state, description["space"], rows[best == label])
    surfaces = [_limit_surface(description) for description in descriptions]
    across, up = (np.concatenate([surface[axis] for surface in surfaces]) for axis in (0, 1))
    chart = Chart(
        "Limits on the first two components",
        x_label="First component",
        y_label="Second component",
        height=320,
        x_range=(across.min(), across.max()),
        y_range=(up.min(), up.max()),
    )
    for description in descriptions:
        chart.points(*description["pictured"].T, label="Training row", tone="muted")
    chart.points(*flat[~alarms].T, label="Monitored row", tone="ink")
    chart.marked(*flat[alarms].T, label="Alarm")
    for label, surface in enumerate(surfaces):
        chart.contour(*surface, 0, tone=_tone(label, descriptions))
    return chart


def _limit_surface(description: State) -> tuple[Matrix, Matrix, Matrix]:
    """D² less its limit, in the plane through a cluster's rows, on a grid that holds the limit."""
    low, high = description["pictured"].min(axis=0), description["pictured"].max(axis=0)
    for margin in np.outer(_MARGINS, np.maximum(high - low, 1e-3)):
        across, up = np.linspace(low - margin, high + margin, _GRID).T
        grid = np.stack([*np.meshgrid(across, up), np.ones((_GRID, _GRID))], axis=-1)
        depth = spheres.depths(description["sphere"], grid.reshape(-1, 3) @ description["lift"])
        distances = spheres.squared_distances(description["sphere"], depth).reshape(_GRID, _GRID)
        if min(distances[[0, -1]].min(), distances[:, [0, -1]].min()) > description["limit"]:
            break
    return across, up, distances - description["limit"]


def _decision_graph(graph: State) -> Chart:
    density, separation = graph["density"], graph["separation"]
    chart = Chart(
        "Decision graph", x_label="Density", y_label="Distance to a denser row", height=320
    )
    chart.points(density, separation, label="Training row", tone="muted")
    chart.points(density[graph["noise"]], separation[graph["noise"]], label="Noise", tone="ink")
    for label, centre in enumerate(graph["centres"]):
        name = f"Centre {label + 1}" if len(graph["centres"]) <= 6 else ""
        chart.marked(density[centre], separation[centre], label=name, tone=label)
    return chart


def _tone(label: int, descriptions: list[State]) -> Any:
    return label if len(descriptions) > 1 else "main"
