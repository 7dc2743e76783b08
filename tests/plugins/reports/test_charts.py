import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tundish.plugins.reports.charts import Chart, Ranking
from tundish.plugins.reports.charts.axis import linear_axis, log_axis
from tundish.plugins.reports.charts.geometry import contour, thin_line, thin_points

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outline(chart, style):
    paths = ElementTree.fromstring(chart.__html__()).findall(".//svg[@viewBox]/path")
    return "".join(path.get("d") for path in paths if style in path.get("class").split())


def coordinates(chart, style):
    return np.array(re.findall(r"[ML](\d+) (\d+)", outline(chart, style)), dtype=int)


@pytest.mark.parametrize(
    ("axis", "values", "labels"),
    [
        (linear_axis, [0, 0.93], "0 0.2 0.4 0.6 0.8"),
        (linear_axis, [1, 2], "1 2"),
        (linear_axis, [-40, 65], "-40 -20 0 20 40 60"),
        (linear_axis, [0, 1e6], "0 200k 400k 600k 800k 1M"),
        (linear_axis, [0, 4e9], "0 1e+09 2e+09 3e+09 4e+09"),
        (linear_axis, [7, 7], "7"),
        (log_axis, [0, 0.1, 1000], "0.1 1 10 100 1,000"),
        (log_axis, [2, 30], "2 5 10 20"),
    ],
)
def test_ticks_are_round(axis, values, labels):
    assert list(axis(np.array(values, dtype=float)).ticks.values()) == labels.split()


@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=6), st.booleans())
@example([(0, 0)], True)
@example([(np.inf, -np.inf), (5e-324, 1.7e308)], False)
@example([(1e16, 1), (1e16 + 2, np.nan)], False)
def test_any_numbers_are_drawn_inside_the_plot(pairs, log_y):
    x, y = np.array(pairs).reshape(-1, 2).T
    chart = Chart("Any", log_y=log_y).points(x, y).line(x, y).bars(x, y).intervals(x, 0, y)
    assert not re.search(r"nan|inf", chart.__html__())
    for style in ("points", "line", "bars", "intervals"):
        assert all(0 <= int(at) <= 1000 for at in re.findall(r"-?\d+", outline(chart, style)))


def test_a_chart_without_values_says_so():
    assert "No values" in Chart("Blank").line([1, 2], [np.nan, np.nan]).__html__()


def test_a_blank_breaks_a_line():
    assert outline(Chart("Gap").line(range(5), [1, 2, np.nan, 2, 1]), "line").count("M") == 2


def test_limits_widen_the_axes_and_meet_points_of_the_same_value():
    chart = Chart("Limit").points([1, 2], [5, 6]).horizontal(50).marked(2, 50)
    height = coordinates(chart, "limit")[0, 1]
    assert 0 < height == coordinates(chart, "marked")[0, 1] < coordinates(chart, "points")[0, 1]


def test_a_perfect_prediction_lies_on_the_diagonal():
    chart = Chart("Parity").diagonal().points([10, 20], [10, 90])
    assert outline(chart, "limit") == "M0 1000 1000 0"
    assert coordinates(chart, "points")[0].sum() == 1000


def test_one_row_in_a_million_shows_in_a_histogram_and_an_empty_bin_does_not():
    chart = Chart("Rare").histogram([10**6, 0, 1], [0, 1, 2, 3])
    _, empty, rare = map(int, re.findall(r"V(\d+)", outline(chart, "bars")))
    assert rare < empty == 1000


def test_thinning_keeps_spikes_and_lone_points():
    x, y = np.random.default_rng(0).uniform(0.4, 0.6, (2, 100_000))
    lone = [17, 50_001, 99_998]
    y[lone] = 1, 0, 0.8
    assert set(lone) <= set(thin_line(y)) & set(thin_points(x, y))


def test_a_million_rows_stay_small_and_keep_their_marks():
    x, y = np.random.default_rng(0).random((2, 1_000_000))
    chart = Chart("Large").points(x, y).line(np.sort(x), y).marked(x[:20], y[:20])
    assert len(chart.__html__()) < 100_000
    assert len(coordinates(chart, "marked")) == 20


def test_the_contour_of_a_bowl_is_a_whole_circle():
    x, y = np.linspace(-2, 4, 60), np.linspace(-3, 3, 50)
    across, up = contour(x, y, (x - 1) ** 2 + y[:, None] ** 2 - 4)
    assert np.hypot(across - 1, up) == pytest.approx(2, abs=0.01)
    assert np.hypot(np.diff(across), np.diff(up)).sum() == pytest.approx(4 * np.pi, rel=0.01)


def test_a_level_that_is_never_reached_draws_nothing():
    chart = Chart("Flat").points(0, 0).contour([0, 1], [0, 1], np.zeros((2, 2)), 1)
    assert outline(chart, "line") == ""


def test_ranked_bars_grow_both_ways_from_zero():
    bars = Ranking("Gain", ["a", "b", "c"], [3, -1, np.nan]).__html__()
    assert re.findall(r"left:(\d+).*?width:(\d+)", bars) == [("25", "75"), ("0", "25"), ("25", "0")]
