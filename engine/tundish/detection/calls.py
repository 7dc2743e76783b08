"""Calls a plugin, and stops the run in its name if it fails or answers with nonsense."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tundish.contracts.detector import Scores
from tundish.contracts.plugin import Plugin
from tundish.errors import TundishError
from tundish.wording import count

log = logging.getLogger(__name__)


@contextmanager
def blaming(plugin: Plugin, step: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        log.debug("The %s %s failed", plugin.kind, plugin.name, exc_info=True)
        cause = error if isinstance(error, TundishError) else f"{type(error).__name__}: {error}"
        raise TundishError(
            f'The {plugin.kind} "{plugin.name}" could not {step}: {cause}'
        ) from error


def checked_scores(answer: Any, rows: int) -> Scores:
    """A plugin's answer, if it is a finite number for each row."""
    scores = np.asarray(answer, dtype=np.float64)
    if scores.shape != (rows,):
        raise TundishError(f"it gave scores of shape {scores.shape} for {count(rows, 'row')}.")
    if unusable := np.count_nonzero(~np.isfinite(scores)):
        raise TundishError(f"it gave NaN or infinity for {count(int(unusable), 'row')}.")
    return scores
