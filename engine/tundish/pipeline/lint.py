"""Finds what is wrong with a ruleset before any table meets it."""

import os

from tundish.pipeline.linting.examples import run_examples
from tundish.pipeline.linting.explaining import explain
from tundish.pipeline.linting.logic import logic_problems
from tundish.pipeline.linting.names import detection_problems, list_problems, undeclared_problems
from tundish.pipeline.linting.tables import table_problems
from tundish.pipeline.linting.units import unit_problems
from tundish.results.lint import LintResult
from tundish.ruleset.document import MistakesError
from tundish.ruleset.loading import Rules, load_ruleset


def lint(ruleset: Rules) -> LintResult:
    """Run a ruleset's examples, and find its mistakes, each with its file and line.

    Args:
        ruleset: A path, a bundled name or a dict. Only a file that cannot be opened raises.
    """
    name = os.fspath(ruleset) if isinstance(ruleset, str | os.PathLike) else "The ruleset"
    try:
        loaded = load_ruleset(ruleset)
    except MistakesError as error:
        return LintResult(name, error.mistakes)
    trial = run_examples(loaded)
    problems = {
        *trial.problems,
        *logic_problems(loaded),
        *undeclared_problems(loaded),
        *list_problems(loaded),
        *detection_problems(loaded),
        *unit_problems(loaded),
        *table_problems(loaded),
    }
    file = loaded.place("tundish").file
    own = [rule.name for rule in loaded.rules if rule.place.file == file and rule.stage != "read"]
    return LintResult(
        name,
        sorted(problems),
        rules=len(loaded.rules),
        examples=len(loaded.spec.examples),
        without_passing_example=[rule for rule in own if rule not in trial.passed],
        without_failing_example=[rule for rule in own if rule not in trial.failed],
        explanation=explain(loaded),
    )
