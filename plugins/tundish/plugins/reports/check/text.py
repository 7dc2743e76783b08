"""The user's text, as the reports need it."""

import re

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
