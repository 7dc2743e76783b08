"""Units as labs spell them, and conversions between them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from unicodedata import normalize

from tundish.contracts.arithmetic import decimal
from tundish.contracts.values import Floats

# pint would read C as coulomb and F as farad, and takes a third of a second to start.
_SPELLINGS = {
    "degC": "°c c degc oc ºc celsius degreesc degreec 摄氏度",
    "degF": "°f f degf of degreesf degreef fahrenheit",
    "kelvin": "k kelvin",
    "percent": "% pct percent wt% wt wtpct wtpercent mass% weight% w% %wt 质量分数",
    "ppm": "ppm wtppm mg/kg μg/g",
    "fraction": "fraction massfraction frac",
    "at%": "at% atpct atomic% %at mol%",
    "MPa": "mpa n/mm2 n/mm^2",
    "GPa": "gpa",
    "kPa": "kpa",
    "bar": "bar",
    "psi": "psi",
    "ksi": "ksi",
    "kgf/cm**2": "kgf/cm2 kg/cm2",
    "kgf/mm**2": "kgf/mm2 kg/mm2",
    "kN": "kn",
    "second": "s sec secs second seconds 秒",
    "minute": "min mins minute minutes 分钟",
    "hour": "h hr hrs hour hours 小时",
    "mm": "mm 毫米",
    "cm": "cm",
    "inch": "inch inches",
    "kg": "kg",
    "minute**-1": "rpm r/min 1/min min-1",
}
_UNITS = {
    spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
_SHARES = {"percent": 1e-2, "ppm": 1e-6, "fraction": 1.0}
_SHOWN = {"degC": "°C", "degF": "°F", "delta_degC": "°C"}
# Short enough, and free of powers of powers, so that pint answers at once.
_PLAUSIBLE = re.compile(r"(?:[^\W\d]+(?:(?:\^|\*\*)?-?\d)?[/*·. ]?){1,5}")
_LONGEST = 24


@dataclass(frozen=True)
class Conversion:
    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Floats) -> Floats:
        return values if self == SAME else decimal(values * self.scale + self.offset, 12)


SAME = Conversion()


def common_unit(text: str) -> str | None:
    """One name for every spelling of a unit that foundries use."""
    if text.strip() == "mPa":
        return None
    return _UNITS.get(re.sub(r"[\s._]", "", normalize("NFKC", text).lower().replace("\u030a", "°")))


def shown(unit: str) -> str:
    return _SHOWN.get(common_unit(unit) or unit, unit)


def is_share(unit: str) -> bool:
    return common_unit(unit) in _SHARES


def is_unit(text: str) -> bool:
    return common_unit(text) is not None or _parsed(text) is not None


@cache
def conversion(source: str, target: str) -> Conversion | None:
    """How to get from one unit to another, or None if they measure different things."""
    source, target = common_unit(source) or source, common_unit(target) or target
    if source == target:
        return SAME
    if target == "delta_degC":
        level = conversion(source, "degC")
        return level and Conversion(level.scale)
    if source in _SHARES or target in _SHARES:
        both = source in _SHARES and target in _SHARES
        return Conversion(_SHARES[source] / _SHARES[target]) if both else None
    units = _parsed(source), _parsed(target)
    if units[0] is None or units[1] is None or not units[0].is_compatible_with(units[1]):
        return None
    zero, far = (_pint().Quantity(value, units[0]).m_as(units[1]) for value in (0.0, 1e6))
    return Conversion(float(f"{(far - zero) / 1e6:.15g}"), float(f"{zero:.15g}"))


def _parsed(text: str) -> Any:
    if len(text) > _LONGEST or not _PLAUSIBLE.fullmatch(text) or "delta" in text:
        return None
    try:
        return _pint().parse_units(re.sub(r"(?<=[a-zA-Z])(-?\d)", r"**\1", text))
    except Exception:
        # pint passes on whatever its tokenizer raises.
        return None


@cache
def _pint() -> Any:
    import pint

    return pint.UnitRegistry()
