import tundish
from tundish.cli import options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    out: options.OutFile,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Draft a commented ruleset from a table."""
    show(
        tundish.infer(data, out=out, sheet=sheet, encoding=encoding, ignore=ignore or (), seed=seed)
    )
