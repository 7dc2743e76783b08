"""The steps of a check, which `fit`, `monitor` and the other jobs share."""
