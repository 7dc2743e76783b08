from typing import Annotated

import typer

import tundish
from tundish.cli import options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    out: options.OutFile,
    rules: options.Rules = None,
    detector: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Fit this one instead of the ruleset's. Can be repeated."
        ),
    ] = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Learn what is usual from trusted history, and save it as a model."""
    show(
        tundish.fit(
            data,
            rules,
            out=out,
            detector=detector or (),
            sheet=sheet,
            encoding=encoding,
            ignore=ignore or (),
            seed=seed,
        )
    )
