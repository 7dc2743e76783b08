"""Tells how a file's bytes turn into text."""

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]


def encoding_of(sample: bytes) -> str:
    import chardet

    found = chardet.detect(sample, max_bytes=len(sample) or 1, include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"
