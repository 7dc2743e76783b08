"""Builds the messages of many rows at once. A `Text` is one string, or one per row."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.arithmetic import decimal
from tundish.contracts.format import Mask
from tundish.contracts.values import Floats, Numbers, Texts, Value
from tundish.errors import TundishError

Text = Any
SECONDS_A_DAY = 86_400


def join(*parts: Text) -> Text:
    """Concatenate row by row."""
    if all(isinstance(part, str) for part in parts):
        return "".join(parts)
    return pc.binary_join_element_wise(*parts, "", null_handling="replace")


def either(condition: Mask, then: Text, otherwise: Text) -> Text:
    return pc.if_else(pa.array(condition), then, otherwise)


def per_row(text: Text, rows: int) -> pa.Array:
    return text if isinstance(text, pa.Array) else pa.repeat(pa.scalar(text, pa.string()), rows)


def numerals(values: Floats) -> pa.Array:
    """Numbers as people write them. NaN gives null."""
    return pa.array(decimal(values, 12) + 0.0, from_pandas=True).cast(pa.string())


def spell(value: Value) -> pa.Array:
    """Any column as text, null where unknown."""
    if isinstance(value, Texts):
        return value.strings
    if not isinstance(value, Numbers):
        return pa.array(value.true, mask=~value.known).cast(pa.string())
    if value.is_date:
        seconds = pa.array(np.rint(value.low * SECONDS_A_DAY), from_pandas=True).cast(pa.int64())
        stamps = seconds.cast(pa.timestamp("s")).cast(pa.string())
        return pc.replace_substring(stamps, " 00:00:00", "")
    if value.whole is not None:
        return pa.array(value.whole, mask=~value.known).cast(pa.string())
    low = numerals(value.low)
    if value.exact:
        return low
    span = either(
        np.isinf(value.high), join("at least ", low), join(low, " to ", numerals(value.high))
    )
    return either(value.low < value.high, span, low)


def iso_day(text: str) -> float:
    """A date in a ruleset, where only year-month-day is unambiguous."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise TundishError(f'needs a date such as 2024-01-31, but has "{text}".') from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_A_DAY


def with_unit(text: Text, unit: str) -> Text:
    return join(text, unit if unit == "%" else f" {unit}") if unit else text
