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
    false_alarms: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="The share of normal rows that may alarm, such as 0.01."),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="COL", help="Marks the faulty rows. They tune and test the model."),
    ] = None,
    bad: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A label that means faulty. Can be repeated."),
    ] = None,
    trials: Annotated[
        int, typer.Option(min=1, help="How many sets of options to try, with --label.")
    ] = 20,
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
            false_alarms=false_alarms,
            label=label,
            bad=bad or (),
            trials=trials,
            sheet=sheet,
            encoding=encoding,
            ignore=ignore or (),
            seed=seed,
        )
    )
