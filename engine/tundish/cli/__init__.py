"""The `tundish` command. It exits with 0 if the data passed, 1 if it failed, and otherwise 2."""

import gc
import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from tundish.cli import commands
from tundish.cli.terminal import progress_bar
from tundish.errors import DataFailedError, TundishError

NOT_DONE = 2
log = logging.getLogger("tundish")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"tundish {version('tundish')}")
        raise typer.Exit


def _common(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log each step.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Say which rows of a process or materials table are wrong, which cell, and why."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    log.setLevel(logging.DEBUG if verbose else logging.WARNING)


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_common)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        with progress_bar():
            build_app()(arguments, prog_name="tundish")
    except DataFailedError:
        return 1
    except SystemExit as stop:
        # typer exits with 1 on a closed pipe or an abort, which must not read as "data failed".
        return NOT_DONE if stop.code else 0
    except TundishError as error:
        typer.echo(error, err=True)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(f"{place}{error.strerror or error}", err=True)
    except Exception as error:
        log.debug("The run crashed", exc_info=True)
        typer.echo(
            f"Tundish stopped on a fault of its own ({type(error).__name__}: {error}).\n"
            "Run it again as `tundish --verbose ...` to see where.",
            err=True,
        )
    return NOT_DONE


def main() -> None:
    # Start-up and exit otherwise spend a tenth of a second searching imported modules for garbage.
    gc.set_threshold(200_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
