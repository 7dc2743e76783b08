"""A data-quality engine for process and materials tables."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Any

# The built-in plugins live in a second folder of the same package.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from tundish.contracts.balancer import Balancer as Balancer
    from tundish.contracts.combiner import Combiner as Combiner
    from tundish.contracts.completer import Completer as Completer
    from tundish.contracts.completer import Estimate as Estimate
    from tundish.contracts.completer import Examples as Examples
    from tundish.contracts.detector import Detector as Detector
    from tundish.contracts.detector import Features as Features
    from tundish.contracts.detector import Matrix as Matrix
    from tundish.contracts.detector import Reason as Reason
    from tundish.contracts.detector import Scores as Scores
    from tundish.contracts.detector import State as State
    from tundish.contracts.detector import TableDetector as TableDetector
    from tundish.contracts.format import Format as Format
    from tundish.contracts.function import Function as Function
    from tundish.contracts.miner import Miner as Miner
    from tundish.contracts.plugin import Plugin as Plugin
    from tundish.contracts.plugin import hookimpl as hookimpl
    from tundish.contracts.report import Report as Report
    from tundish.contracts.rule import Rule as Rule
    from tundish.errors import DataFailedError as DataFailedError
    from tundish.errors import RulesetError as RulesetError
    from tundish.errors import TundishError as TundishError
    from tundish.pipeline.balance import balance as balance
    from tundish.pipeline.check import check as check
    from tundish.pipeline.complete import complete as complete
    from tundish.pipeline.design import design as design
    from tundish.pipeline.evaluate import evaluate as evaluate
    from tundish.pipeline.fit import fit as fit
    from tundish.pipeline.infer import infer as infer
    from tundish.pipeline.lint import lint as lint
    from tundish.pipeline.listing import list as list
    from tundish.pipeline.mine import mine as mine
    from tundish.pipeline.monitor import monitor as monitor
    from tundish.pipeline.predict import predict as predict
    from tundish.registry import installed as installed
    from tundish.results.check import CheckResult as CheckResult
    from tundish.ruleset.loading import load_ruleset as load_ruleset
    from tundish.ruleset.ruleset import Ruleset as Ruleset

_PUBLIC = {
    "contracts.balancer": ["Balancer"],
    "contracts.combiner": ["Combiner"],
    "contracts.completer": ["Completer", "Estimate", "Examples"],
    "contracts.detector": [
        "Detector",
        "Features",
        "Matrix",
        "Reason",
        "Scores",
        "State",
        "TableDetector",
    ],
    "contracts.format": ["Format"],
    "contracts.function": ["Function"],
    "contracts.miner": ["Miner"],
    "contracts.plugin": ["Plugin", "hookimpl"],
    "contracts.report": ["Report"],
    "contracts.rule": ["Rule"],
    "errors": ["DataFailedError", "RulesetError", "TundishError"],
    "pipeline.balance": ["balance"],
    "pipeline.check": ["check"],
    "pipeline.complete": ["complete"],
    "pipeline.design": ["design"],
    "pipeline.evaluate": ["evaluate"],
    "pipeline.fit": ["fit"],
    "pipeline.infer": ["infer"],
    "pipeline.lint": ["lint"],
    "pipeline.listing": ["list"],
    "pipeline.mine": ["mine"],
    "pipeline.monitor": ["monitor"],
    "pipeline.predict": ["predict"],
    "registry": ["installed"],
    "results.check": ["CheckResult"],
    "ruleset.loading": ["load_ruleset"],
    "ruleset.ruleset": ["Ruleset"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}


def __getattr__(name: str) -> Any:
    # Names load on first use, so that each command imports only what it runs.
    if name not in _HOMES:
        raise AttributeError(f"module 'tundish' has no attribute '{name}'")
    return getattr(import_module(f"tundish.{_HOMES[name]}"), name)


def __dir__() -> Any:
    return sorted(_HOMES)
