"""The detection that runs when nothing else is asked for, as a ruleset would write it."""

from typing import Any

DETECTORS: list[Any] = ["boxplot"]
COMBINER: Any = {"vote": {"at_least": 1}}
