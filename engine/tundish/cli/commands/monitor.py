import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tundish
from tundish.cli import options
from tundish.cli.terminal import show
from tundish.progress import watcher

if TYPE_CHECKING:
    from tundish.results.monitor import Alarm


def command(
    data: Annotated[
        str, typer.Argument(help="A table, or - to judge lines as they arrive on standard input.")
    ],
    model: Annotated[Path, typer.Option(metavar="M", help="A model from `fit`.")],
    out: options.OutFolder = None,
    ewma: Annotated[
        float | None,
        typer.Option(
            metavar="WEIGHT",
            help="Also watch a running average, for small drifts. The newest row has this weight,"
            " such as 0.1.",
        ),
    ] = None,
    rules: options.Rules = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
) -> None:
    """Judge rows in order against a model, and print each alarm at once."""
    # The alarms are the progress, and a bar would be drawn over them.
    watcher.set(None)
    # A service is stopped by SIGTERM, which should end the run as Ctrl-C does.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = tundish.monitor(
            data,
            model,
            rules=rules,
            out=out,
            ewma=ewma,
            on_alarm=_announce,
            sheet=sheet,
            encoding=encoding,
            ignore=ignore or (),
        )
    finally:
        signal.signal(signal.SIGTERM, usual)
    show(result, ok=result.ok)


def _announce(alarm: "Alarm") -> None:
    typer.echo(alarm, err=alarm.stage in ("read", "unscored"))
