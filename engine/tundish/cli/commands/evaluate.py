"""`tundish evaluate`"""

from typing import Annotated

import typer

import tundish
from tundish.cli import options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    rules: options.Rules = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="COL", help="A column that marks the wrong rows. Nothing is planted."),
    ] = None,
    bad: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A label that means wrong. Can be repeated."),
    ] = None,
    detector: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Try this detector instead. Can be repeated."),
    ] = None,
    plant: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Plant only offset, slip or foreign. Can be repeated."),
    ] = None,
    rate: Annotated[float, typer.Option(help="The share of rows to plant an error in.")] = 0.05,
    repeats: Annotated[int, typer.Option(help="How many damaged copies to average over.")] = 3,
    out: options.OutFolder = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Measure how well the detectors find planted or labelled errors in your own table."""
    result = tundish.evaluate(
        data,
        rules=rules,
        label=label,
        bad=bad or (),
        detector=detector or (),
        plant=plant or (),
        rate=rate,
        repeats=repeats,
        out=out,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
    )
    show(result)
