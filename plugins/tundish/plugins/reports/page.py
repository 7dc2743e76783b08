"""Render a template to one HTML file that works offline."""

import math
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

from tundish import wording

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"
BLANK = "–"


def write_page(template: str, path: Path, /, **context: object) -> None:
    """Write `templates/<template>` to `path`. Text is escaped; an unknown name is an error.

    A template extends base.html and uses macros.html:

        {% extends "base.html" %}
        {% import "macros.html" as ui %}
        {% block title %}Check of {{ result.name }}{% endblock %}
        {% block content %}
          {{ ui.verdict("failed", result.rejected | count("row") ~ " rejected") }}
          <section><h2>Columns</h2>{{ ui.charts(charts) }}</section>
        {% endblock %}

    The filters are `number` and `percent` below, and `count`, `listing` and `figure` from
    `tundish.wording`. The test `is numeric` holds for numbers, NumPy's too, but not for booleans.
    Hand data to a script with `| tojson`.
    """
    page = _environment().get_template(template).render(context)
    # A file name that is not valid Unicode must not cost the whole report.
    path.write_text(page, encoding="utf-8", errors="replace")


def number(value: float | None, digits: int = 4) -> str:
    """`1,234,567`, `0.1235`, or a dash for a blank. Only decimals are ever rounded away."""
    if value is None or math.isnan(value):
        return BLANK
    if isinstance(value, Integral):
        return f"{value:,}"
    if 1000 <= abs(value) < 1e15:
        return f"{float(wording.figure(value, max(digits, len(str(int(abs(value))))))):,.15g}"
    return wording.figure(value, digits)


def percent(share: float | None, decimals: int = 1) -> str:
    """`12.5%` for 0.125. A share reads as none or all only when it is."""
    if share is None or math.isnan(share):
        return BLANK
    shown = round(share * 100, decimals)
    least = 10**-decimals
    if shown == 0 and share > 0:
        return f"<{least:.{decimals}f}%"
    if shown == 100 and share < 1:
        return f">{100 - least:.{decimals}f}%"
    return f"{shown + 0.0:.{decimals}f}%"


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        percent=percent,
        count=wording.count,
        listing=wording.listing,
        figure=wording.figure,
    )
    environment.tests["numeric"] = lambda cell: type(cell) is not bool and isinstance(cell, Real)
    return environment
