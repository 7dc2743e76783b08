"""Two ways to propose candidates, and the choice of a varied few among them."""

import numpy as np
import pandas as pd

from tundish.contracts.completer import Examples
from tundish.contracts.format import Positions
from tundish.pipeline.designing.judge import NOVEL, Judge
from tundish.pipeline.learning import trials
from tundish.pipeline.learning.encoding import Encoder
from tundish.pipeline.learning.support import closest
from tundish.progress import track

_GENERATIONS = 4
_PARENTS = 60
_CHILDREN = 12
_CROWDING = 0.1
_MONOTONY = 0.02
_INVERSE = {"network": {"width": 64, "steps": 2000}}
_QUERIES = 300

Proposals = tuple[pd.DataFrame, pd.DataFrame]
"""Rows, and their ratings."""


def evolve(judge: Judge, seed: int) -> Proposals:
    """Start from the known rows, and keep varying the best of each series."""
    random = np.random.default_rng(seed)
    rows = judge.space.repair(judge.space.known)
    ratings = judge.rate(rows)
    for _ in track(range(_GENERATIONS), "Searching", _GENERATIONS):
        parents = rows.iloc[np.repeat(_fittest(ratings, rows.index), _CHILDREN)]
        children = judge.space.vary(parents, random)
        rows = pd.concat([rows, children])
        ratings = pd.concat([ratings, judge.rate(children)], ignore_index=True)
    return rows, ratings


def invert(judge: Judge, seed: int) -> Proposals:
    """Train a network from the properties to the recipe, and ask it for wanted properties."""
    space, random = judge.space, np.random.default_rng(seed)
    targets = [model.study.target for model in judge.models]
    names = [target.name for target in targets]
    known = judge.completed
    properties = Encoder.fit(known, names, [target.name for target in targets if target.classes])
    recipes = known[space.numbers].fillna(known[space.numbers].median()).to_numpy(np.float64)
    inputs, scale = properties.encode(known), np.where(np.ptp(recipes, 0), recipes.std(axis=0), 1)

    # Every mix of known values is on offer, and those that suit the target best are asked for.
    wishes = known.sample(20 * _QUERIES, replace=True, random_state=random, ignore_index=True)
    wishes[names] = pd.DataFrame({name: random.permutation(wishes[name]) for name in names})
    asked = properties.encode(wishes.iloc[np.argsort(judge.want.shortfall(wishes))[:_QUERIES]])
    [network] = trials.create(_INVERSE)
    examples = Examples(inputs, recipes / scale, inputs[:0])
    answers = trials.try_out(network, examples, asked, seed).values

    # The network gives no other settings, so they come from the known row most like its answer.
    weight = np.sqrt(recipes.shape[1])
    donors = closest(np.c_[recipes / scale, weight * inputs], np.c_[answers, weight * asked])[1]
    rows = space.known.iloc[donors].copy()
    rows[space.numbers] = answers * scale
    rows = space.repair(rows)
    return rows, judge.rate(rows)


def choose(judge: Judge, proposals: Proposals, most: int) -> Positions:
    """Distinct rows, from several series where the target allows. None that is not allowed."""
    rows, ratings = proposals
    left = ratings[ratings["allowed"]]
    for quality in ("meets", "new"):
        left = left[left[quality]] if left[quality].any() else left
    places = judge.space.place(rows)
    chosen: list[int] = []
    while len(left) and len(chosen) < most:
        so_far = ratings["series"][chosen].value_counts()
        crowding = _MONOTONY * left["series"].map(so_far).fillna(0)
        if len(so_far) == 1 and len(chosen) == most - 1:
            # The last place goes to another series, if any qualifies.
            crowding *= 1e6
        chosen.append((left["merit"] - crowding).idxmax())
        left = left[np.abs(places[left.index] - places[chosen[-1]]).sum(axis=1) >= 2 * NOVEL]
    return np.array(
        ratings["chance"][chosen].sort_values(ascending=False, kind="stable").index, dtype=np.int64
    )


def _fittest(ratings: pd.DataFrame, origins: pd.Index) -> Positions:
    """The best rows, marked down for each better one of the same origin or series."""
    merit = ratings["merit"] + _CROWDING * ratings["new"]
    for kin, cost in ((origins.to_numpy(), 0.5), (ratings["series"], 0.1)):
        merit -= cost * _CROWDING * merit.groupby(kin).rank(method="first", ascending=False)
    return np.array(merit.nlargest(_PARENTS).index, dtype=np.int64)
