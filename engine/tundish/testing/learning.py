"""The contracts of balancers, miners and completers."""

from itertools import combinations

import numpy as np
import pandas as pd

from tundish.contracts.balancer import Balancer
from tundish.contracts.completer import Completer, Examples
from tundish.contracts.itemsets import NO_ITEM, Items
from tundish.contracts.miner import Miner
from tundish.pipeline.mining.examples import Examples as Labelled
from tundish.pipeline.mining.resampling import resample
from tundish.testing.promises import (
    SEED,
    Trial,
    called,
    repeated,
    require,
    require_finite,
    require_independent_rows,
    same,
)
from tundish.testing.samples import heats, measurements


def check_balancer(balancer: Balancer, trial: Trial) -> None:
    table = heats()
    rows = table[["temp", "pressure", "process"]].astype({"process": "category"})
    labels = pd.Series(np.where(table["sound"], "ok", "scrap"))
    answer = repeated("balance", balancer.balance, rows, labels, SEED)
    if len(answer.made):
        known = answer.made["process"].isin(rows["process"]).all()
        require(known, "a synthetic row must hold only categories that real rows have")
    answer = resample(
        Labelled(rows, labels, np.zeros(len(rows), bool), np.arange(len(rows))), balancer, SEED
    )
    before = labels.value_counts(normalize=True)
    after = pd.Series([*labels[answer.kept], *answer.made_labels]).value_counts(normalize=True)
    require(
        after.reindex(before.index, fill_value=0).min() >= before.min(),
        "the classes must not end up less even than they were",
    )


def check_miner(miner: Miner, trial: Trial) -> None:
    def itemsets(rows: Items, least: int, longest: int) -> list[list[int]]:
        found = miner.itemsets(rows, least, longest)
        return sorted(sorted(int(item) for item in one if item != NO_ITEM) for one in found)

    rows = np.random.default_rng(SEED).random((70, 7)) < np.linspace(0.1, 0.9, 7)
    for least, longest in ((7, 3), (20, 2), (70, 2)):
        sets = (list(one) for size in range(longest) for one in combinations(range(7), size + 1))
        frequent = sorted(one for one in sets if rows[:, one].all(axis=1).sum() >= least)
        for ordered in (rows, rows[::-1].copy()):
            found = repeated("itemsets", itemsets, ordered, least, longest)
            require(
                found == frequent,
                f"`itemsets` must give each of the {len(frequent)} sets of up to {longest} columns"
                f" that {least} rows or more meet, once and no other; it gave {len(found)}",
            )


def check_completer(completer: Completer, trial: Trial) -> None:
    rows = measurements(90, 0) / 6 + 0.5
    number = 100 + 300 * rows[:60, :1]
    classes = np.eye(2)[(rows[:60, 0] > 0.5).astype(int)]
    _check_estimates(completer, Examples(rows[:60], number, rows[60:]))
    _check_estimates(completer, Examples(rows[:60], classes, rows[60:], classes=True))


def _check_estimates(completer: Completer, examples: Examples) -> None:
    rows = examples.unlabelled
    shape = (len(rows), examples.values.shape[1])
    state = called("fit", completer.fit, examples, SEED)

    def predict(rows: np.ndarray) -> np.ndarray:
        estimate = completer.predict(state, rows)
        if estimate.spread is not None:
            require_finite("predict", estimate.spread, estimate.values.shape)
        return estimate.values

    values = repeated("predict", predict, rows)
    require_finite("predict", values, shape)
    require_independent_rows("predict", lambda at: predict(rows[at]), len(rows))
    again = completer.predict(completer.fit(examples, SEED), rows).values
    require(same(values, again), "`fit` must learn the same from the same examples and seed")
