import subprocess
import sys

import jinja2
import numpy as np
import pytest

from tundish.plugins.reports import page
from tundish.plugins.reports.charts import Chart, Ranking

MARKUP = '"><b id="leak">温度</b>'
EVERYTHING = """
{{ ui.verdict("failed", text, text) }}
{{ ui.figures([(text, 1200, text), (text, text)]) }}
{{ ui.notes([text]) }}
{{ ui.table([text, "Rows"], [[text, 1200], ["x" * 200, none]], caption=text) }}
{{ charts[0] }}{{ ui.charts(charts) }}
"""


@pytest.fixture
def render(tmp_path, monkeypatch):
    def call(content, **context):
        (tmp_path / "page.html").write_text(
            '{% extends "base.html" %}{% import "macros.html" as ui %}'
            "{% block title %}{{ text }}{% endblock %}"
            f"{{% block content %}}{content}{{% endblock %}}"
        )
        page.write_page("page.html", tmp_path / "report.html", **{"text": MARKUP, **context})
        return tmp_path / "report.html"

    monkeypatch.setattr(
        page._environment(), "loader", jinja2.FileSystemLoader([tmp_path, page.TEMPLATES])
    )
    return call


@pytest.fixture
def everything(render, browser):
    chart = Chart(MARKUP, x_label=MARKUP, y_label=MARKUP, x_names=[MARKUP])
    chart.points(0, 1, label=MARKUP).horizontal(2, label=MARKUP)
    browser.get(render(EVERYTHING, charts=[chart, Ranking(MARKUP, [MARKUP], [1])]).as_uri())
    return browser


def test_users_text_stays_text(everything):
    assert not everything.find_elements("id", "leak")
    assert everything.find_element("tag name", "h1").text == MARKUP
    assert everything.find_element("css selector", "svg[role=img]").accessible_name == MARKUP


def test_numbers_stand_on_the_right(everything):
    cells = everything.find_elements("tag name", "td")
    assert [cell.value_of_css_property("text-align") for cell in cells] == ["left", "right"] * 2
    assert [cell.text for cell in cells[1::2]] == ["1,200", "–"]


def test_the_page_fits_a_phone(everything):
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    everything.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    width = everything.execute_script("return document.documentElement.scrollWidth")
    everything.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width == 360


def test_inline_scripts_run_but_no_other_file_is_loaded(render, browser, write):
    write("other.js", "document.title += ' other'")
    scripts = '<script>document.title = "inline"</script><script src="other.js"></script>'
    browser.get(render(scripts).as_uri())
    assert browser.title == "inline"


def test_an_unknown_name_is_an_error(render):
    with pytest.raises(jinja2.UndefinedError, match="misspelt"):
        render("{{ misspelt }}")


def test_a_file_name_that_is_not_unicode_is_still_reported(render):
    assert "<h1>caf?.csv</h1>" in render("Done", text="caf\udce9.csv").read_text("utf-8")


def test_importing_does_not_load_jinja():
    code = "import sys, tundish.plugins.reports.charts; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.int64(1234567), "1,234,567"),
        (1234567.8, "1,234,568"),
        (0.1 + 0.2, "0.3"),
        (-12.3456, "-12.35"),
        (-0.0, "0"),
        (np.inf, "inf"),
        (np.nan, "–"),
    ],
)
def test_number(value, text):
    assert page.number(value) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0.0%"), (1e-6, "<0.1%"), (0.125, "12.5%"), (0.99999, ">99.9%"), (1, "100.0%")],
)
def test_percent(share, text):
    assert page.percent(share) == text
