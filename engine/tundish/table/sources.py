"""Opens a table with whichever format plugin reads it."""

import logging
import os
from typing import Any

from tundish.contracts.format import Layout, Source, format_of
from tundish.contracts.plugin import answering
from tundish.errors import TundishError

MOST_COLUMNS = 20_000

log = logging.getLogger(__name__)


def open_source(data: Any, layout: Layout | None = None) -> Source:
    """Open a path, a URL or a table in memory. The caller closes the source."""
    if isinstance(data, os.PathLike):
        data = os.fspath(data)
    with answering(plugin := format_of(data)):
        source = plugin.open(data, layout or Layout())
        if not isinstance(source, Source):
            raise TypeError("it did not give a Source")
    if len(source.headers) > MOST_COLUMNS:
        source.close()
        raise TundishError(
            f"{source.name} has {len(source.headers):,} columns. The limit is {MOST_COLUMNS:,}."
        )
    log.debug("Opened %s with %d columns: %s", source.name, len(source.headers), source.layout)
    return source
