from pathlib import Path
from typing import Annotated

import typer

import tundish
from tundish.cli import options
from tundish.cli.terminal import show


def command(
    data: Annotated[
        str,
        typer.Argument(help="A table: a file, folder or glob, a database URL, or - to pipe it in."),
    ],
    rules: options.Rules = None,
    model: Annotated[Path | None, typer.Option(metavar="M", help="A model from `fit`.")] = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="A folder or database URL, or - to pipe the passed rows on."
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Count warnings as errors.")] = False,
    tidy: Annotated[
        bool, typer.Option("--tidy", help="Also write the passed rows typed and converted.")
    ] = False,
    report: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also write this report: workbook or junit."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
    engine: Annotated[
        str, typer.Option(metavar="NAME", help="local, dask, or a Dask scheduler's address.")
    ] = "local",
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Say which rows are wrong, which cell, and why."""
    result = tundish.check(
        data,
        rules,
        model=model,
        out=out,
        strict=strict,
        tidy=tidy,
        report=report or (),
        engine=engine,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        keep=False,
    )
    shown = result.summary.model_dump_json() if json else result
    show(shown, ok=result.ok, err=out == "-", plain=json)
