"""The arguments and options that commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[str, typer.Argument(help="A table: CSV, Excel, Parquet or JSON Lines.")]
Rules = Annotated[
    str | None, typer.Option(metavar="R", help="A ruleset file, or the name of a bundled one.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The worksheet to read.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The text encoding, if it is misjudged.")
]
Ignore = Annotated[
    list[str] | None, typer.Option(metavar="COL", help="A column to leave out. Can be repeated.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Label = Annotated[str, typer.Option(metavar="COL", help="The column that holds the outcome.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")]
OutFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to write to.")]
