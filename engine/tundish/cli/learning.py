"""The options that complete, predict and design share."""

from typing import Annotated, Literal

import typer

Target = Annotated[
    list[str], typer.Option(metavar="COL", help="A column to estimate. Can be repeated.")
]
Completers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A model to use. Of several, cross-validation picks one."),
]
Kind = Annotated[
    Literal["number", "class"] | None,
    typer.Option(help="What the targets are. By default, a few small whole numbers are classes."),
]
