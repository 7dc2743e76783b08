from typing import Annotated

import typer

import tundish
from tundish.cli.terminal import show


def command(
    only: Annotated[str | None, typer.Argument(help="A kind or a name, to see it in full.")] = None,
) -> None:
    """Show the plugins, their options and the bundled rulesets."""
    show(tundish.list(only))
