"""The detection that runs when nothing else is asked for, as a ruleset would write it."""

from typing import Any

DETECTORS: list[Any] = ["cellwise", "knn"]
# Either detector can flag a row. The weight only orders the rows that neither flags, where
# distance from other rows says more than the oddest cell does.
COMBINER: Any = {"vote": {"at_least": 1, "weights": {"knn": 9}}}
