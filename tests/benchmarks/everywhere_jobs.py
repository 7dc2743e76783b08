"""How each command is called on a case, as a function and as a process, and who its peer is."""

import sys
from dataclasses import dataclass
from functools import partial

import tundish
from tests.benchmarks import everywhere_peers as peers
from tests.benchmarks.harness import TUNDISH

PEER_NAMES = {
    peers.pandera_check: "pandera",
    peers.pandera_infer: "pandera (only types, minima and maxima)",
    peers.pyod_fit: "pyod LOF + IForest",
    peers.pyod_score: "pyod LOF + IForest",
    peers.smote: "SMOTE on numbers and codes",
}


@dataclass(frozen=True)
class Job:
    title: str
    options: dict
    """Each a value, or the name of one of a case's files."""
    peer: object = None
    argument: str = "data"
    of_trials: bool = False
    """Then its tables are short, as records of trials are shorter than a plant's logs."""

    @property
    def command(self):
        return self.title.split("`")[1].split()[0]

    def function(self, case):
        call = getattr(tundish, self.command)
        return partial(call, getattr(case, self.argument), **self._options(case))

    def line(self, case):
        words = [word for key, value in self._options(case).items() for word in (f"--{key}", value)]
        return [*TUNDISH, self.command, getattr(case, self.argument), *words]

    def peer_line(self, case):
        script = [sys.executable, "-m", peers.__name__]
        return [*script, self.peer.__name__, case.folder, case.data.suffix]

    def _options(self, case):
        return {key: getattr(case, value, value) for key, value in self.options.items()}


RULES = Job("`check --rules --out`", {"rules": "rules", "out": "out"}, peers.pandera_check)
DETECT = Job("`check`, detecting", {"rules": "detect"}, peers.pyod_fit)
FIT = Job("`fit`", {"rules": "detect", "out": "model"}, peers.pyod_fit)
SCORE = Job("`check --model`", {"model": "model"}, peers.pyod_score)
MONITOR = Job("`monitor`", {"model": "model"}, peers.pyod_score)
EVALUATE = Job("`evaluate`", {"rules": "detect"}, of_trials=True)
INFER = Job("`infer`", {"out": "inferred"}, peers.pandera_infer)
LINT = Job("`lint`", {}, argument="rules")
BALANCE = Job("`balance`", {"label": "result", "out": "table_out"}, peers.smote)
MINE = Job("`mine`", {"label": "result", "out": "out"})
_LEARNING = {"target": "strength", "out": "table_out"}
COMPLETE = Job("`complete`", _LEARNING, argument="gaps", of_trials=True)
PREDICT = Job("`predict`", _LEARNING | {"train": "gaps"}, of_trials=True)
DESIGN = Job("`design`", {"want": "strength > 320", "out": "table_out"}, of_trials=True)

JOBS = [RULES, DETECT, FIT, SCORE, MONITOR, EVALUATE, INFER, LINT, BALANCE, MINE]
JOBS += [COMPLETE, PREDICT, DESIGN]
"""`fit` comes before the jobs that use its model."""
