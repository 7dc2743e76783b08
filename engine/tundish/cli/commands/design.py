from typing import Annotated, Literal

import typer

import tundish
from tundish.cli import learning, options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    want: Annotated[
        str,
        typer.Option(metavar="EXPRESSION", help="The target, such as 'YTS >= 450 and EL >= 10'."),
    ],
    out: options.OutFile,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPRESSION", help="A limit, such as 'Cu <= 2'. Can be repeated."),
    ] = None,
    process: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A process column that may vary. Can be repeated."),
    ] = None,
    candidates: Annotated[int, typer.Option(min=1, help="How many to propose, at most.")] = 5,
    method: Annotated[
        Literal["search", "inverse"],
        typer.Option(help="Search over the forward model, or ask an inverse neural network."),
    ] = "search",
    rules: options.Rules = None,
    completer: learning.Completers = None,
    kind: learning.Kind = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Propose compositions and settings that should meet a target."""
    result = tundish.design(
        data,
        want=want,
        limit=limit or (),
        process=process or (),
        candidates=candidates,
        method=method,
        rules=rules,
        completer=completer,
        kind=kind,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        out=out,
    )
    show(result, ok=result.reachable)
