"""Makes spellings that people count as the same compare equal."""

import re
from unicodedata import normalize

_SEPARATORS = re.compile(r"[\s_\-‐-―−\u200b\ufeff]+")


def folded(text: str) -> str:
    """Without case, width, spaces, underscores and hyphens."""
    plain = normalize("NFKC", text).casefold()
    # A lone "-" or the sign of "-1" is the value itself, not a separator.
    return plain[:1].strip() + _SEPARATORS.sub("", plain[1:])
