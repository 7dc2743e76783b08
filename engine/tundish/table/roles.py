"""Decides what each column is for, and so whether anything can be learned from it."""

import re
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Role(StrEnum):
    MEASUREMENT = "measurement"
    CATEGORY = "category"
    IDENTIFIER = "identifier"
    COUNTER = "counter"
    TIMESTAMP = "timestamp"
    FREE_TEXT = "free text"
    CONSTANT = "constant"
    EMPTY = "empty"

    @property
    def usable(self) -> bool:
        return self in (Role.MEASUREMENT, Role.CATEGORY)


# Each is matched against a header's words, in lower case with one space between them.
_NAMES = {
    Role.TIMESTAMP: re.compile(
        r"(hour|minute|day|weekday|week|month|quarter|year|day of \w+|(.* )?(date|timestamp|epoch))"
    ),
    Role.COUNTER: re.compile(r"((shot |cycle )?count|(.* )?(counter|sequence|seq))"),
    Role.IDENTIFIER: re.compile(
        r"(|unnamed \d+|index|idx|row|key|number|(.* )?(id|uid|udi|no|nr|serial)|id .*"
        r"|(serial|row|heat|lot|batch|part|order|sample|shot|run|coil)( number| num)?"
        r"|.*(编号|序号)|炉号|批号)"
    ),
    Role.CATEGORY: re.compile(
        r"(.* )?(code|type|class|category|label|group|grade|series|alloy|status|mode|recipe|program"
        r"|shift|operator|supplier)( number| num)?"
        # `temp die` is a temperature, so equipment must be the whole name.
        r"|(line|machine|furnace|mou?ld|die|tool|cavity|station|plant|site)( number| num)?"
        r"|.*(代码|类型|类别|牌号|班次)"
    ),
}
_MOMENT = r"(\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?)?[ T]?(\d{1,2}:\d\d(:\d\d)?\S*( ?[AP]M)?)?"
_FEW = 12
_MOST_CODES = 50
_MOST_LABELS = 1000
_ENOUGH_ROWS = 20


def column_roles(frame: pd.DataFrame) -> dict[str, Role]:
    """The role of each column of a typed table."""
    roles = {name: _role(str(name), frame[name].dropna()) for name in frame.columns}
    if Role.MEASUREMENT in roles.values():
        return roles
    # With nothing else measured, numbers that only look like a count are what the table is about.
    counted = (name for name, role in roles.items() if role in (Role.COUNTER, Role.IDENTIFIER))
    unnamed = (name for name in counted if role_by_name(str(name)) is None)
    return roles | {name: Role.MEASUREMENT for name in unnamed if holds_numbers(frame[name])}


def holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"


def role_by_name(name: str) -> Role | None:
    """What a column of whole numbers is, if its header says that it is no quantity."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))).lower()
    return next((role for role, pattern in _NAMES.items() if pattern.fullmatch(words)), None)


def _role(name: str, values: pd.Series) -> Role:
    if values.empty:
        return Role.EMPTY
    if values.dtype.kind in "mM":
        return Role.TIMESTAMP
    if holds_numbers(values):
        return _number_role(name, values.to_numpy(dtype=np.float64))
    return _text_role(pd.Series(values.unique()).astype(str), len(values))


def _text_role(labels: pd.Series, rows: int) -> Role:
    if len(labels) == 1:
        return Role.CONSTANT
    some = labels.head(200)
    if some.str.fullmatch(_MOMENT).mean() > 0.9:
        return Role.TIMESTAMP
    if len(labels) <= _FEW and (len(labels) < rows or rows < _FEW // 2):
        return Role.CATEGORY
    varied = len(labels) > min(rows / 2, _MOST_LABELS)
    words = some.str.count(r"\s+").median() + 1
    if words >= (3 if varied else 6):
        return Role.FREE_TEXT
    return Role.IDENTIFIER if varied else Role.CATEGORY


def _number_role(name: str, values: NDArray[np.float64]) -> Role:
    if values.min() == values.max():
        return Role.CONSTANT
    named = role_by_name(name)
    if (values != np.round(values)).any():
        stamped = named is Role.TIMESTAMP and bool((np.diff(values) >= 0).all())
        return Role.TIMESTAMP if stamped else Role.MEASUREMENT
    levels, counts = np.unique(values, return_counts=True)
    if named in (Role.IDENTIFIER, Role.CATEGORY):
        repeated = len(levels) <= min(len(values) / 2, _MOST_CODES)
        return Role.CATEGORY if repeated else Role.IDENTIFIER
    if named is Role.TIMESTAMP or (named and len(levels) > min(len(values) / 2, _MOST_CODES)):
        return named
    if levels.tolist() == [0, 1] or _look_like_codes(levels, counts):
        return Role.CATEGORY
    return _role_by_order(values, levels) if len(values) >= _ENOUGH_ROWS else Role.MEASUREMENT


def _look_like_codes(levels: NDArray[np.float64], counts: NDArray[np.intp]) -> bool:
    """A few long numbers, each common, that are neither round settings nor close readings."""
    return bool(
        3 <= len(levels) <= _FEW
        and counts.min() >= 5
        and levels[0] >= 1000
        and levels[-1] < 10 ** np.ceil(np.log10(levels[0] + 1))
        and np.mean(levels % 5 == 0) < 0.5
        and np.median(np.diff(levels)) > 10
    )


def _role_by_order(values: NDArray[np.float64], levels: NDArray[np.float64]) -> Role:
    steps = np.diff(values)
    if np.mean(steps == 1) > 0.8:
        return Role.COUNTER
    if np.mean(steps > 0) > 0.95 and any(1e9 < levels[0] / unit < 4e9 for unit in (1, 1e3)):
        return Role.TIMESTAMP
    # Whole readings that lie this close together would often repeat. Serial numbers never do.
    adjacent, repeats = np.sum(np.diff(levels) == 1), len(values) - len(levels)
    return Role.IDENTIFIER if adjacent >= 30 + 20 * repeats else Role.MEASUREMENT
