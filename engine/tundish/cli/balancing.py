"""The options that `balance` and `mine` hand to a balancer."""

from typing import Annotated

import typer

_PANEL = "Balancer options"

R1 = Annotated[
    float | None, typer.Option(help="Rows before per row after (1).", rich_help_panel=_PANEL)
]
R2 = Annotated[
    float | None,
    typer.Option(help="Rows of the largest class per row of another (1).", rich_help_panel=_PANEL),
]
Clusters = Annotated[
    int | None, typer.Option(help="k-means clusters per class (20).", rich_help_panel=_PANEL)
]
Neighbours = Annotated[
    int | None, typer.Option(help="Neighbours of each row in SMOTE (5).", rich_help_panel=_PANEL)
]
