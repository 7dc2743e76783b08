"""Reads a database address and connects to it, keeping the password out of every message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import sqlalchemy as sa

from tundish.errors import TundishError

# A password may hold a bare # or @. Digits before a slash are a port.
_ADDRESS = re.compile(
    r"(?P<start>[^:]+://)(?:(?P<user>[^:/#]*):(?!\d+/[^@]*(?:#|$))(?P<password>[^@]*(?:@[^@/#\s]*)*)@)?"
    r"(?P<rest>[^#]*)#?(?P<subject>.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Database:
    engine: sa.Engine = field(repr=False)
    subject: str
    """What followed the #: a table, a query, or a prefix for the tables to write."""

    @classmethod
    def at(cls, address: Any) -> "Database":
        """From `URL#subject`, or from an Engine with its subject."""
        if isinstance(address, tuple):
            return cls(*address)
        parts = _ADDRESS.fullmatch(str(address))
        assert parts is not None
        login = ""
        if parts["password"] is not None:
            login = f"{parts['user']}:{quote(unquote(parts['password']), safe='')}@"
        scheme = re.sub(r"^postgres(ql)?:", "postgresql+psycopg:", parts["start"])
        try:
            url = sa.make_url(scheme + login + parts["rest"])
            engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        except ImportError as error:
            hint = " Install tundish[postgres]." if "psycopg" in str(error) else ""
            raise TundishError(f"{parts['start']} needs the driver {error.name}.{hint}") from None
        except (ValueError, sa.exc.ArgumentError):
            raise TundishError(
                f"{parts['start']}... is not a database address that SQLAlchemy knows."
                " One looks like postgresql://user@host/plant#heats or sqlite:///plant.db#heats."
            ) from None
        return cls(engine, parts["subject"].strip())

    @property
    def name(self) -> str:
        """The address without its password, or its options, which may hold one."""
        url = self.engine.url
        bare = sa.URL.create(self.backend, url.username, None, url.host, url.port)
        subject = " ".join(self.subject.split())
        return f"{bare}/{url.database or ''}" + (f"#{subject}" if subject else "")

    @property
    def backend(self) -> str:
        return self.engine.dialect.name

    @property
    def driver(self) -> str:
        return self.engine.dialect.driver

    @property
    def has_copy(self) -> bool:
        return self.driver == "psycopg"

    @property
    def file(self) -> Path | None:
        name = self.engine.url.database or ":"
        on_disk = self.backend == "sqlite" and not name.startswith((":", "file:"))
        return Path(name) if on_disk else None

    def may_be(self, other: "Database") -> bool:
        """Whether two addresses could lead to one database. A server goes by many names."""
        if self.file and other.file:
            return self.file.resolve() == other.file.resolve()
        return (self.backend, self.engine.url.database) == (
            other.backend,
            other.engine.url.database,
        )

    def quoted(self, *names: str | None) -> str:
        """A name, with its schema if it has one, for SQL that goes to the driver as it stands."""
        preparer = self.engine.dialect.identifier_preparer
        # SQLAlchemy doubles % for drivers that fill in parameters, and these statements have none.
        doubled = preparer.quote_identifier("%").count("%") == 2
        quoted = ".".join(preparer.quote_identifier(name) for name in names if name)
        return quoted.replace("%%", "%") if doubled else quoted

    @contextmanager
    def explained(self, doing: str) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except (sa.exc.SQLAlchemyError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = " ".join(str(getattr(error, "orig", None) or error).split())
            url = self.engine.url
            hidden = [v for k, v in url.query.items() if re.search("(?i)pass|pwd|secret|token", k)]
            for secret in filter(None, [url.password, *hidden]):
                cause = cause.replace(str(secret), "***")
            raise TundishError(f"Could not {doing} {self.name}: {cause}") from None


def run(connection: sa.Connection, statement: str) -> sa.CursorResult[Any]:
    """Run SQL in which % and : are plain characters."""
    return connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
