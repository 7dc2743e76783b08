import json
from typing import Annotated

import typer

import tundish
from tundish.cli.terminal import show
from tundish.errors import TundishError


def command(
    ruleset: Annotated[
        str | None, typer.Argument(help="A ruleset file, or the name of a bundled one.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also print the ruleset in plain words.")
    ] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print the JSON Schema of rulesets, for editors.")
    ] = False,
) -> None:
    """Find the mistakes in a ruleset, and run its examples."""
    if schema:
        from tundish.pipeline.linting.editor import editor_schema

        show(json.dumps(editor_schema(), indent=2), plain=True)
    elif ruleset is None:
        raise TundishError("Name the ruleset to lint, as in `tundish lint rules.yaml`.")
    else:
        result = tundish.lint(ruleset)
        show(f"{result}\n\n{result.explanation}".strip() if explain else result, ok=result.ok)
