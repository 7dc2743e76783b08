"""Tells from their spelling which classes of a label are the good ones."""

import re
from collections.abc import Sequence

_GOOD = re.compile(r"ok|good|pass(ed)?|accept(ed)?|normal|conforming|合格品?|良品|正常")
_BAD = re.compile(
    r"nok|ng|bad|fail(s|ed|ure)?|reject(ed)?|scrap(ped)?|defect(ive)?|fault[y]?|不合格品?|不良品?|废品"
)
_YES, _NO = {"1", "1.0", "true", "yes", "y", "是"}, {"0", "0.0", "false", "no", "n", "否"}


def passing(label: str, classes: Sequence[str]) -> list[str]:
    """Those spelled as a pass, or that answer the header: 0 under `failed`, 1 under `is_ok`.

    Where only failures are spelled out, the largest other class passes. Largest come first.
    """
    if good := [one for one in classes if _GOOD.fullmatch(one.lower())]:
        return good
    others = [one for one in classes if not _BAD.fullmatch(one.lower())]
    if len(others) < len(classes):
        return others[:1]
    words = re.findall(r"[^\W_]+", label.lower())
    asks_good, asks_bad = (any(map(pattern.fullmatch, words)) for pattern in (_GOOD, _BAD))
    if asks_good == asks_bad or {"no", "not", "non"} & set(words) or len(classes) > 2:
        return []
    return [one for one in classes if one.lower() in (_YES if asks_good else _NO)]
