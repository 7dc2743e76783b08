"""Tables and queries in SQL databases, through SQLAlchemy."""

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tundish.contracts.format import Format, Layout, Source
from tundish.errors import TundishError

if TYPE_CHECKING:
    from tundish.contracts.destination import Destination
    from tundish.plugins.formats.sql.connecting import Database

_URL = re.compile(r"[a-z][a-z0-9_]+(\+\w+)?://", re.IGNORECASE)


class Sql(Format):
    """Read `URL#table` or `URL#select ...`, and write a check's tables in one transaction."""

    name = "sql"

    def accepts(self, data: Any) -> bool:
        if isinstance(data, tuple):
            return len(data) == 2 and hasattr(data[0], "dialect")
        return isinstance(data, str) and bool(_URL.match(data))

    def open(self, data: Any, layout: Layout) -> Source:
        database = _database(data)
        from tundish.plugins.formats.sql.source import open_query

        return open_query(database)

    def accepts_destination(self, out: Any) -> bool:
        return self.accepts(out)

    def destination(self, out: Any) -> "Destination":
        database = _database(out)
        from tundish.plugins.formats.sql.destination import DatabaseDestination

        return DatabaseDestination(database)


def _database(address: Any) -> "Database":
    if not find_spec("sqlalchemy"):
        raise TundishError("Databases need SQLAlchemy. Install tundish[sql] or tundish[postgres].")
    from tundish.plugins.formats.sql.connecting import Database

    return Database.at(address)
