"""Makes spellings that people count as the same compare equal."""

import re
from unicodedata import normalize

_SEPARATORS = re.compile(r"[\s_\-‐-―−\u200b\ufeff]+")
_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_SEPARATORS.pattern}(?=\d)")


def folded(text: str) -> str:
    """Without case, width, spaces, underscores and hyphens, though `1-2` is not `12`."""
    plain = normalize("NFKC", text).casefold()
    # A lone "-" or the sign of "-1" is the value itself, not a separator.
    return plain[:1].strip() + _SEPARATORS.sub("", _BETWEEN_DIGITS.sub("~", plain)[1:])
