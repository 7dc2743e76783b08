"""Names the slip that would account for a wrong number."""

import re
from collections.abc import Iterator

from tundish.wording import figure

_CODES = re.compile(r"-?9{3,}(\.9+)?|-99|-?3276[78]|6553[56]|6553\.5|-?214748364[78]|4294967295")
# For each pair of units: a pattern for columns that may hold them, a factor and an offset.
_HEAT = r"temp|温度|°|deg|℃|\bK\b"
_STRESS = r"strength|stress|yield|[uy]ts|modulus|强度|[MG]Pa|ksi"
_PRESSURE = r"press|压力|bar|psi"
_CONVERSIONS = (
    ("°F", "°C", _HEAT, 1.8, 32.0),
    ("kelvin", "°C", _HEAT, 1.0, 273.15),
    ("MPa", "ksi", _STRESS, 6.894757, 0.0),
    ("psi", "MPa", f"{_STRESS}|{_PRESSURE}", 145.0377, 0.0),
    ("psi", "bar", _PRESSURE, 14.50377, 0.0),
    ("mm", "inches", r"thick|length|width|height|depth|diam|厚|mm|inch", 25.4, 0.0),
    ("pounds", "kg", r"mass|weight|重|kg|lb", 2.204623, 0.0),
    ("seconds", "minutes", r"time|duration|时间|\b(s|sec|min)\b", 60.0, 0.0),
    ("minutes", "hours", r"time|duration|时间|\b(h|min)\b", 60.0, 0.0),
)
_POWERS = {
    1: "a slipped decimal point",
    2: "a slipped decimal point, or a percentage mixed up with a fraction",
    3: "a unit 1,000 times too {size}",
    4: "ppm mixed up with a percentage",
    6: "a unit a million times too {size}",
}


def is_code(value: float) -> bool:
    """Whether instruments and people commonly write this for a reading they do not have."""
    return bool(_CODES.fullmatch(figure(value)))


def likely_slip(value: float, low: float, high: float, heading: str = "") -> str:
    """The slip that would turn a value between `low` and `high` into this one, or nothing."""
    if is_code(value):
        return "a sensor code or a placeholder"
    if value == 0:
        return "a missing reading" if low > high - low else ""
    if value == -1 and low >= 0:
        return "a placeholder"
    width, error = high - low, max(low - value, value - high)
    # Nearly any guess would land in a wide range.
    if width > min(error, 2 * min(abs(low), abs(high))):
        return ""
    readings = list(_rescaled(value))
    if width < error / 3:
        readings += [*_converted(value, heading), *_swapped(value)]
    margin = min(width / 4 + abs(high) / 500, error / 4)
    return next((slip for meant, slip in readings if low - margin <= meant <= high + margin), "")


def _rescaled(value: float) -> Iterator[tuple[float, str]]:
    """What may have been meant, the likeliest first."""
    yield -value, "a wrong sign"
    for power, slip in _POWERS.items():
        yield value / 10**power, slip.format(size="small")
        yield value * 10**power, slip.format(size="large")


def _converted(value: float, heading: str) -> Iterator[tuple[float, str]]:
    for one, other, columns, factor, offset in _CONVERSIONS:
        if re.search(columns, heading, re.IGNORECASE):
            yield (value - offset) / factor, f"{one} instead of {other}"
            yield value * factor + offset, f"{other} instead of {one}"


def _swapped(value: float) -> Iterator[tuple[float, str]]:
    written = figure(value)
    for pair in re.finditer(r"(?=(\d)(\.?)(\d))", written.partition("e")[0]):
        swapped = pair[3] + pair[2] + pair[1]
        meant = float(written[: pair.start()] + swapped + written[pair.start() + len(swapped) :])
        yield meant, f"swapped digits, for {figure(meant)}"
