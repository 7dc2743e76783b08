import pytest

from tundish.plugins.detectors.cellwise.slips import likely_slip


@pytest.mark.parametrize(
    ("heading", "value", "low", "high", "slip"),
    [
        ("Mg", 4.5, 0.35, 0.5, "a slipped decimal point"),
        ("Mg", 0.045, 0.35, 0.5, "a slipped decimal point"),
        ("Si", 0.07, 6.8, 7.3, "a slipped decimal point, or a percentage mixed up with a fraction"),
        ("Sr", 200, 0.018, 0.023, "ppm mixed up with a percentage"),
        ("mass", 2400, 2.3, 2.5, "a unit 1,000 times too small"),
        ("pour_temp", 1292, 690, 710, "°F instead of °C"),
        ("pour °C", 973, 690, 710, "kelvin instead of °C"),
        ("UTS", 45, 300, 320, "ksi instead of MPa"),
        ("shots", 1292, 690, 710, ""),
        ("pour_temp", 172, 705, 715, "swapped digits, for 712"),
        ("Si", 1.7, 7.0, 7.2, "swapped digits, for 7.1"),
        ("depth", -12, 11, 13, "a wrong sign"),
        ("force", 65535, 640, 730, "a sensor code or a placeholder"),
        ("force", -999.9, 640, 730, "a sensor code or a placeholder"),
        ("force", 0, 640, 730, "a missing reading"),
        ("force", 900, 640, 730, ""),
        ("ageing", 96, 0, 24, ""),
        ("force", 1e-30, 640, 730, ""),
    ],
)
def test_a_slip_is_named_only_where_it_fits(heading, value, low, high, slip):
    assert likely_slip(value, low, high, heading) == slip
