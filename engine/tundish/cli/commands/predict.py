from typing import Annotated

import typer

import tundish
from tundish.cli import learning, options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    train: Annotated[str, typer.Option(metavar="FILE", help="The table to learn from.")],
    target: learning.Target,
    out: options.OutFile,
    rules: options.Rules = None,
    completer: learning.Completers = None,
    kind: learning.Kind = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Predict properties of new rows, with 90% intervals."""
    result = tundish.predict(
        data,
        train=train,
        target=target,
        rules=rules,
        completer=completer,
        kind=kind,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        out=out,
    )
    show(result)
