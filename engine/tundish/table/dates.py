"""Reads dates, however they are spelled, as days since 1970."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tundish.contracts.sentences import SECONDS_A_DAY
from tundish.contracts.values import Floats

DAY_AND_MONTH = r"^(?P<first>\d{1,2})[/.-](?P<second>\d{1,2})[/.-](?:\d{4}|\d{2})(?:[ T,]|$)"
"""The spellings whose order is a convention of the table."""

_YEAR_LAST = r"^(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4})\b,?"
_SHORT_YEAR = r"^(\d{1,2}[/.-]\d{1,2}[/.-])(%s\d)( |,|$)"
_YEAR_FIRST = r"^(\d{4}) ?[/.年년] ?(\d{1,2}) ?[/.月월] ?(\d{1,2})[日일]?"
_FULL_DATE = r"^\d{4}-\d{1,2}-\d{1,2}([ T]|$)"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WORDY = (
    rf"(?i)^(\w+,? )?(\d{{1,2}}\w{{0,2}}[ .-]*{_MONTH}|{_MONTH} \d{{1,2}}\w{{0,2}})[ ,-]+\d{{2}}"
    r"|^\d{4}-\d{1,2}-\d{1,2} +\d{1,2}:\d\d(:\d\d)? ?[ap]m$"
)
# Spreadsheets count days from 1899-12-30. These two are 1954 and 2119.
_SERIAL_OF_1970, _FIRST_SERIAL, _LAST_SERIAL = 25_569, 20_000, 80_000


def days_of_stamps(stamps: pa.Array) -> Floats:
    micros = stamps.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
    return np.asarray(micros.to_numpy(zero_copy_only=False) / 1e6 / SECONDS_A_DAY)


def days_of_serials(serials: Floats) -> Floats:
    plausible = (serials >= _FIRST_SERIAL) & (serials <= _LAST_SERIAL)
    return np.where(plausible, serials - _SERIAL_OF_1970, np.nan)


def days_of_texts(texts: pa.Array, order: str) -> Floats:
    """NaN for what is no date. `order` is a value of `Conventions.date_order`."""
    with suppress(pa.ArrowInvalid):
        if pc.all(pc.match_substring_regex(texts.slice(0, 20), _FULL_DATE)).as_py():
            return days_of_stamps(texts.cast(pa.timestamp("us")))
    if order == "year-first":
        texts = pc.replace_substring_regex(
            texts, r"^(\d\d)[/.-](\d\d?)[/.-](\d\d?)\b", r"20\1-\2-\3"
        )
    for pattern, replacement in (
        (r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
        (_SHORT_YEAR % "[0-6]", r"\120\2\3"),
        (_SHORT_YEAR % "[7-9]", r"\119\2\3"),
        (_YEAR_LAST, r"\3-\2-\1" if order == "day-first" else r"\3-\1-\2"),
        (_YEAR_FIRST, r"\1-\2-\3"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    days = np.full(len(texts), np.nan)
    for pattern, spelling in ((_FULL_DATE, "ISO8601"), (_WORDY, "mixed")):
        chosen = pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
        if (chosen := chosen & np.isnan(days)).any():
            spelled = texts.filter(chosen).to_pandas()
            stamps = pd.to_datetime(spelled, format=spelling, errors="coerce", utc=True)
            days[chosen] = days_of_stamps(pa.array(stamps))
    return days
