"""The smallest sound plugin of each kind."""

from itertools import combinations

import numpy as np
from pydantic import Field

import tundish
from tundish.contracts.balancer import Balanced
from tundish.contracts.completer import Estimate
from tundish.contracts.rule import Complaint
from tundish.contracts.values import Numbers, Truths
from tundish.plugins.formats.parquet import Parquet


def altered(base, **changes):
    return type(base.__name__, (base,), {"__doc__": "Altered.", "__module__": __name__, **changes})


class Far(tundish.Detector):
    """Score by the distance from the median."""

    name = "far"

    def fit(self, rows, seed):
        return {"centre": np.median(rows, axis=0)}

    def score(self, state, rows):
        return np.abs(rows - state["centre"]).max(axis=1)


class Worst(tundish.Combiner):
    """Take the highest score."""

    name = "worst"

    def combine(self, scores, detectors):
        return scores.max(axis=1)


class Hot(tundish.Rule):
    """The melt is hot."""

    name = "hot"

    hot: float = Field(400, description="The lowest temperature.")

    def judge(self, scope):
        temp = scope.numbers("temp")
        return Truths.of(temp.low >= self.hot, temp.known)

    def explain(self, scope):
        yield Complaint("temp", "must be hot")

    def describe(self, scope):
        return "the melt must be hot"


class Half(tundish.Function):
    """Half of a number."""

    name = "half"
    takes = ("number",)

    def call(self, x):
        return Numbers.of(x.middle / 2)


class Trim(tundish.Balancer):
    """Keep the first rows of each class."""

    name = "trim"

    def balance(self, rows, labels, seed):
        return Balanced(labels.groupby(labels).head(labels.value_counts().min()).index.to_numpy())


class Every(tundish.Miner):
    """Try every set."""

    name = "every"

    def itemsets(self, rows, least, longest):
        for size in range(1, longest + 1):
            sets = combinations(range(rows.shape[1]), size)
            yield from (one for one in sets if rows[:, one].all(axis=1).sum() >= least)


class Mean(tundish.Completer):
    """Predict the mean."""

    name = "mean"

    def fit(self, examples, seed):
        return {"mean": examples.values.mean(axis=0)}

    def predict(self, state, rows):
        return Estimate(np.tile(state["mean"], (len(rows), 1)))


class Columns(Parquet):
    """Parquet under another name."""

    name = "columns"
    suffixes = (".columns",)


class Verdict(tundish.Report):
    """The findings as plain text."""

    name = "verdict"
    job = "check"
    file_name = "findings.txt"

    def write(self, result, path):
        path.write_text(result.findings.to_string(), "utf-8")


ALL = [Far, Worst, Hot, Half, Trim, Every, Mean, Columns, Verdict]
