from typing import Annotated

import typer

import tundish
from tundish.cli import learning, options
from tundish.cli.terminal import show


def command(
    data: Annotated[list[str], typer.Argument(help="One table, or several to stack.")],
    target: learning.Target,
    out: options.OutFile,
    rules: options.Rules = None,
    completer: learning.Completers = None,
    kind: learning.Kind = None,
    max_width: Annotated[
        float,
        typer.Option(
            help="Fill a number if its interval spans at most this share of the usual range."
        ),
    ] = 0.7,
    min_probability: Annotated[
        float, typer.Option(help="Fill a class if it is at least this likely.")
    ] = 0.8,
    repeats: Annotated[
        int, typer.Option(min=0, help="How often to test whether filling helps. 0 skips the test.")
    ] = 2,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Fill in the blank cells of a property where a model is sure enough, and mark them."""
    result = tundish.complete(
        data,
        target=target,
        rules=rules,
        completer=completer,
        kind=kind,
        max_width=max_width,
        min_probability=min_probability,
        repeats=repeats,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        out=out,
    )
    show(result)
