"""Scores rule bases on real rows that were held out before any balancing or cutting."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from tundish.contracts.balancer import Balancer
from tundish.contracts.miner import Miner
from tundish.errors import TundishError
from tundish.pipeline.mining.examples import Examples
from tundish.pipeline.mining.learning import learn
from tundish.pipeline.mining.resampling import create_balancer
from tundish.pipeline.mining.rulebase import RuleBase
from tundish.pipeline.mining.settings import Settings
from tundish.results.mine import Trial

_HELD_OUT_EVERY = 4


def name_of(balancer: Balancer | None) -> str:
    return balancer.name if balancer else "none"


def rivals(options: Mapping[str, float | None]) -> list[Balancer | None]:
    """The paper's three: no balancing, random and hybrid."""
    ratios = {name: options[name] for name in ("r1", "r2")}
    return [None, create_balancer("random", ratios), create_balancer("hybrid", options)]


def score(
    base: RuleBase, balancer: Balancer | None, held_out: Examples, failures: Sequence[str]
) -> Trial:
    predicted, actual = base.predict(held_out.rows), held_out.labels.to_numpy(dtype=object)
    recalls, f1s = [], []
    for label in failures:
        said, was = predicted == label, actual == label
        if was.any():
            recalls.append((said & was).sum() / was.sum())
            f1s.append(2 * (said & was).sum() / (said.sum() + was.sum()))
    return Trial(
        name_of(balancer),
        {label: sum(rule.then == label for rule in base.rules) for label in base.sizes},
        len(actual),
        float(np.mean(predicted == actual)),
        fmean(recalls or [np.nan]),
        fmean(f1s or [np.nan]),
    )


def compare(
    examples: Examples,
    held_out: Examples | None,
    failures: Sequence[str],
    settings: Settings,
    balancers: Sequence[Balancer | None],
    miner: Miner,
) -> list[Trial]:
    """Without test rows, a quarter of each class is held out."""
    if held_out is None:
        # Synthetic rows go too, since they may have been made from the rows now held out.
        examples, held_out = _split(examples.real, settings.seed)
    return [
        score(learn(examples, failures, settings, balancer, miner), balancer, held_out, failures)
        for balancer in balancers
    ]


def _split(real: Examples, seed: int) -> tuple[Examples, Examples]:
    shuffled = real.labels.sample(frac=1, random_state=np.random.default_rng(seed))
    turns = shuffled.groupby(shuffled).cumcount().sort_index().to_numpy()
    held = turns % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
    if not held.any():
        raise TundishError("There are too few rows to hold any out. Leave out --compare.")
    return real[~held], real[held]
