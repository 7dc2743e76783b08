from typing import Annotated

import typer

import tundish
from tundish.cli import balancing, options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    label: options.Label,
    out: options.OutFile,
    balancer: Annotated[
        str, typer.Option(metavar="NAME", help="hybrid, key_rule, cluster_smote or random.")
    ] = "hybrid",
    r1: balancing.R1 = None,
    r2: balancing.R2 = None,
    clusters: balancing.Clusters = None,
    neighbours: balancing.Neighbours = None,
    rules: options.Rules = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Even out the classes of a table, and mark the rows that were made up for it."""
    result = tundish.balance(
        data,
        label=label,
        balancer=balancer,
        r1=r1,
        r2=r2,
        clusters=clusters,
        neighbours=neighbours,
        rules=rules,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        out=out,
    )
    show(result)
