"""Writes a check's passed rows, rejected rows and findings in one transaction."""

import re
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import sqlalchemy as sa

from tundish.contracts.destination import FINDINGS, Destination
from tundish.contracts.format import Source
from tundish.contracts.outcome import CheckedBlock
from tundish.errors import TundishError
from tundish.plugins.formats.columns import as_text, whole
from tundish.plugins.formats.sql.connecting import Database, run
from tundish.plugins.formats.sql.source import SqlSource
from tundish.plugins.formats.sql.tables import Table

if TYPE_CHECKING:
    from tundish.results.check import CheckResult


class DatabaseDestination(Destination):
    """`URL#qc.heats` gives the tables heats_passed, heats_rejected and heats_findings in qc."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._schema, _, prefix = database.subject.rpartition(".")
        self._names = [
            f"{prefix}_{name}" if prefix else name for name in ("passed", "rejected", "findings")
        ]
        if len(self._names[-1].encode()) > database.engine.dialect.max_identifier_length:
            raise TundishError(f"{database.name}: the name {self._names[-1]} would be too long.")

    def __enter__(self) -> Self:
        self._cleanup = ExitStack()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # Closing rolls back whatever was not committed.
        with self._cleanup, self._database.explained("write to"):
            if error is None:
                self._connection.commit()

    def begin(self, source: Source) -> None:
        self._refuse_to_replace(source)
        with self._database.explained("write to"):
            self._connection = self._database.engine.connect()
            self._cleanup.callback(self._close)
            self._start()
            self._passed, self._rejected, self._findings = (
                Table(self._database, self._connection, self._schema or None, name)
                for name in self._names
            )
            ours = self._findings.present_names() == FINDINGS.names
            self._passed.prepare_for(source, ours=ours)
            self._rejected.prepare_for(source, ours=ours)
            self._findings.prepare(FINDINGS.names, FINDINGS.types, ours=ours)

    def rows(self, checked: CheckedBlock) -> None:
        with self._database.explained("write to"):
            self._passed.copy(checked.block, ~checked.rejected)
            self._rejected.copy(checked.block, checked.rejected)

    def findings(self, findings: pa.Table) -> None:
        with self._database.explained("write to"):
            self._findings.insert([as_text(whole(findings[name])) for name in FINDINGS.names])

    def finish(self, result: "CheckResult") -> None:
        result.out, result.summary.files = self._database.name, self._names

    def _start(self) -> None:
        if self._database.backend == "sqlite":
            # Python's driver would begin only at the first INSERT, and so commit each CREATE.
            run(self._connection, "BEGIN IMMEDIATE")
        elif self._database.backend == "postgresql":
            key = sa.func.hashtext(f"tundish {self._schema}.{self._names[0]}")
            if not self._connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(key))):
                raise TundishError(f"Another run is writing to {self._database.name}.")
            run(self._connection, "SET LOCAL client_encoding = UTF8")

    def _close(self) -> None:
        # A dropped connection cannot roll back, but the server has done so itself.
        with suppress(sa.exc.SQLAlchemyError):
            self._connection.close()

    def _refuse_to_replace(self, source: Source) -> None:
        if not isinstance(source, SqlSource) or not source.database.may_be(self._database):
            return
        subject = source.database.subject
        for name in self._names:
            read = r"(^|^[^\s.]+\.|\b(from|join)\s+(\S+\.)?|,\s*(?!.*\bfrom\b))[\"`\[]?"
            if re.search(rf"(?is){read}{re.escape(name)}(?!\w)", subject):
                raise TundishError(
                    f"{source.name} is the input of this run, and the table {name} would be"
                    " overwritten. Add another #PREFIX to --out."
                )
