from typing import Annotated

import typer

import tundish
from tundish.cli import balancing, options
from tundish.cli.terminal import show


def command(
    data: options.Data,
    label: options.Label,
    out: options.OutFolder = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Other rows to predict and score.")
    ] = None,
    failure: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="A class that means failure. Can be repeated."),
    ] = None,
    min_support: Annotated[
        float, typer.Option(metavar="S", help="The least share of its class that a rule matches.")
    ] = 0.01,
    min_confidence: Annotated[
        float, typer.Option(metavar="C", help="The least share of a rule's rows in its class.")
    ] = 0.5,
    max_conditions: Annotated[int, typer.Option(help="The most conditions in one rule.")] = 4,
    max_rules: Annotated[int, typer.Option(help="The most failure rules.")] = 30,
    bins: Annotated[
        str, typer.Option(metavar="HOW", help="Cut numbers by outcome, width or quantile.")
    ] = "outcome",
    bin_count: Annotated[int, typer.Option(help="Bins per column, by width or quantile.")] = 5,
    miner: Annotated[str, typer.Option(metavar="NAME", help="eclat or fpgrowth.")] = "eclat",
    balancer: Annotated[
        str, typer.Option(metavar="NAME", help="none, hybrid, key_rule, cluster_smote or random.")
    ] = "none",
    r1: balancing.R1 = None,
    r2: balancing.R2 = None,
    clusters: balancing.Clusters = None,
    neighbours: balancing.Neighbours = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Score none, random and hybrid on held-out rows.")
    ] = False,
    rules: options.Rules = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    ignore: options.Ignore = None,
    seed: options.Seed = 0,
) -> None:
    """Learn readable rules for why parts fail, and a ruleset that warns of them."""
    result = tundish.mine(
        data,
        label=label,
        test=test,
        failure=failure or (),
        min_support=min_support,
        min_confidence=min_confidence,
        max_conditions=max_conditions,
        max_rules=max_rules,
        bins=bins,
        bin_count=bin_count,
        miner=miner,
        balancer=balancer,
        r1=r1,
        r2=r2,
        clusters=clusters,
        neighbours=neighbours,
        compare=compare,
        rules=rules,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
        seed=seed,
        out=out,
    )
    show(result)
