import logging
import sqlite3
from contextlib import closing

import pandas as pd
import psycopg
import pytest
import sqlalchemy as sa

import tundish
from tests.postgres import PASSWORD, SEARCH_PATH, server
from tundish import TundishError
from tundish.contracts.format import Request
from tundish.plugins.formats.sql.connecting import Database
from tundish.plugins.formats.sql.destination import DatabaseDestination
from tundish.table.sources import open_source

ODD = 'he"ats; 100% :x'
QUOTED = '"he""ats; 100% :x"'


@pytest.fixture
def rules(write):
    return write("rules.yaml", "tundish: 1\ncolumns:\n  kg: {type: number, min: 0}\n")


@pytest.fixture(scope="module")
def postgres_server(program):
    with server(program("initdb", SEARCH_PATH)) as url:
        yield url


class Db:
    """A database seen through its own driver."""

    def __init__(self, url, connection):
        self.url, self.connection = url, connection

    def __call__(self, statement):
        cursor = self.connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def postgres(postgres_server):
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield Db(postgres_server, connection)


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "plant.db", isolation_level=None)) as connection:
        yield Db(f"sqlite:///{tmp_path}/plant.db", connection)


@pytest.fixture(params=["sqlite", "postgres"])
def db(request):
    db = request.getfixturevalue(request.param)
    db("CREATE TABLE heats (id integer PRIMARY KEY, kg real, note text)")
    db("INSERT INTO heats VALUES (2, -1, ''), (1, 1.5, 'a,\"b\"\nc'), (3, NULL, NULL)")
    return db


def test_a_table_is_checked_into_three_tables(db, rules):
    for _ in range(2):
        result = tundish.check(f"{db.url}#heats", rules=rules, out=db.url)
    assert not result.ok
    assert db("SELECT * FROM passed") == [(1, 1.5, 'a,"b"\nc'), (3, None, None)]
    assert db("SELECT * FROM rejected") == [(2, -1, "")]
    assert db('SELECT "row", "column", value FROM findings') == [(2, "kg", "-1")]


def test_a_query_is_read_in_blocks_and_the_same_on_every_pass(db):
    source = open_source(f"{db.url}#select id, kg from heats where note like '%' order by id;")
    db("DELETE FROM heats")
    for _ in range(2):
        blocks = [part() for part in source.parts(Request({1: "number"}, block_rows=1))]
        assert [block.cells[1].values.to_pylist() for block in blocks] == [[1.5], [-1]]
    source.close()


def test_names_are_quoted(db, rules):
    db(f"CREATE TABLE {QUOTED} (kg real, {QUOTED} text)")
    db(f"INSERT INTO {QUOTED} VALUES (1, '''); DROP TABLE heats; --')")
    tundish.check(f"{db.url}#{ODD}", rules=rules, out=f"{db.url}#{ODD}")
    assert db(f'SELECT {QUOTED} FROM {QUOTED[:-1]}_passed"') == [("'); DROP TABLE heats; --",)]


def test_postgres_types_survive(postgres, rules):
    postgres(
        """CREATE TYPE grade AS ENUM ('A'); CREATE TABLE t AS SELECT
        1.10::numeric(30, 20) AS kg, 9007199254740993 AS big, 0.1::real AS r, true AS ok,
        'infinity'::date AS day, now() AS at, '1 month'::interval AS span, 'A'::grade AS g,
        '{"a": [1]}'::jsonb AS doc, ARRAY[1, 2] AS list, '\\x00ff'::bytea AS blob,
        '\\.'::varchar(5) AS dot, gen_random_uuid() AS id;
        INSERT INTO t DEFAULT VALUES"""
    )
    result = tundish.check(f"{postgres.url}#public.t", rules=rules, out=postgres.url)
    assert result.passed["big"].tolist() == [9007199254740993, pd.NA]
    assert postgres("SELECT passed::text FROM passed") == postgres("SELECT t::text FROM t")
    types = "SELECT atttypid, atttypmod FROM pg_attribute WHERE attrelid = '%s'::regclass"
    assert postgres(types % "passed") == postgres(types % "t")


def test_sqlite_cells_keep_their_own_types(sqlite, rules):
    sqlite("CREATE TABLE t (kg REAL, day DATE, anything)")
    sqlite("INSERT INTO t VALUES (1, '2024-03-01', x'00'), (2, NULL, '7'), ('heavy', NULL, 7)")
    tundish.check(f"{sqlite.url}#t", rules=rules, out=sqlite.url)
    assert sqlite("SELECT * FROM passed") + sqlite("SELECT * FROM rejected") == sqlite(
        "SELECT * FROM t"
    )
    assert sqlite("PRAGMA table_info(passed)") == sqlite("PRAGMA table_info(t)")


def test_tables_cross_between_files_frames_and_databases(postgres, sqlite, rules, write, tmp_path):
    frame = pd.DataFrame({"kg": [0.1, None], "n": [1, 2], "at": pd.Timestamp("2024-03-01 08:00")})
    tundish.check(frame, rules=rules, out=postgres.url)
    assert postgres("SELECT * FROM passed")[0] == tuple(frame.iloc[0])
    tundish.check(f"{postgres.url}#passed", rules=rules, out=sqlite.url)
    assert sqlite("SELECT kg, n FROM passed") == [(0.1, 1), (None, 2)]
    tundish.check((sa.create_engine(sqlite.url), "passed"), rules=rules, out=tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/passed.csv", parse_dates=["at"]).equals(frame)
    tundish.check(write("t.csv", "kg,,KG 2\nheavy,1,2\n"), rules=rules, out=postgres.url)
    assert postgres("SELECT * FROM rejected") == [("heavy", "1", "2")]


def test_a_view_on_an_output_outlives_the_next_run(db, rules):
    tundish.check(f"{db.url}#heats", rules=rules, out=db.url)
    db("CREATE VIEW good AS SELECT id FROM passed")
    db("DELETE FROM heats WHERE id = 3")
    tundish.check(f"{db.url}#heats", rules=rules, out=db.url)
    assert db("SELECT * FROM good") == [(1,)]


def test_neither_the_input_nor_a_strangers_table_is_overwritten(db, rules):
    db("CREATE TABLE rejected AS SELECT * FROM heats")
    for subject in ("rejected", "select * from rejected"):
        with pytest.raises(TundishError, match="is the input"):
            tundish.check(f"{db.url}#{subject}", rules=rules, out=db.url)
    with pytest.raises(TundishError, match="no check wrote"):
        tundish.check(f"{db.url}#heats", rules=rules, out=db.url)
    assert len(db("SELECT * FROM rejected")) == 3
    with pytest.raises((sqlite3.OperationalError, psycopg.errors.UndefinedTable)):
        db("SELECT * FROM passed")


def test_a_query_cannot_change_the_database(db):
    with pytest.raises(TundishError, match="Could not read"):
        open_source(f"{db.url}#with gone as (delete from heats returning *) select * from gone")
    assert len(db("SELECT * FROM heats")) == 3


def test_a_dropped_connection_leaves_the_old_tables(postgres, rules, cli, monkeypatch):
    postgres("CREATE TABLE heats AS SELECT 1 AS kg")
    check = ("check", f"{postgres.url}#heats", "--rules", rules, "--out", postgres.url)
    assert cli(*check).code == 0
    postgres("INSERT INTO heats VALUES (2), (-1)")
    rows = DatabaseDestination.rows

    def rows_then_drop(self, checked):
        rows(self, checked)
        others = "pid <> pg_backend_pid() AND backend_type = 'client backend'"
        postgres(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")

    monkeypatch.setattr(DatabaseDestination, "rows", rows_then_drop)
    ran = cli(*check)
    assert (ran.code, "connection" in ran.err, "fault of its own" in ran.err) == (2, True, False)
    assert postgres("SELECT * FROM passed") == [(1,)]


def test_a_connection_dropped_while_reading_stops_the_run(postgres, rules, cli):
    drop = "n > 50 and pg_terminate_backend(pg_backend_pid())"
    query = f"select n as kg, {drop} from generate_series(1, 99) n"
    ran = cli("check", f"{postgres.url}#{query}", "--rules", rules)
    assert (ran.code, ran.err.startswith("Could not read")) == (2, True)


def test_the_password_reaches_no_output(postgres, rules, cli, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "tundish")
    postgres("CREATE TABLE heats AS SELECT -1 AS kg")
    bare = postgres.url.replace("s3cr%23t%40word", PASSWORD)
    option = postgres.url.replace(":s3cr%23t%40word", "") + "?password=s3cr%23t%40word"
    runs = [
        cli("-v", "check", data, "--rules", rules, "--out", out)
        for data, out in [
            (f"{bare}#heats", tmp_path / "out"),
            (f"{option}#heats", bare),
            (f"{bare}#nothing", bare),
            (f"{bare.replace('word', 'wrong')}#heats", bare),
            (f"{bare}#heats", bare.replace("postgresql", "nosuch")),
        ]
    ]
    assert [ran.code for ran in runs] == [1, 1, 2, 2, 2]
    files = [path.read_text() for path in (tmp_path / "out").iterdir()]
    assert "s3cr" not in str([runs, files, caplog.text, postgres("SELECT * FROM findings")])


@pytest.mark.parametrize(
    ("address", "password", "subject"),
    [
        ("postgresql://u:a#b@c@h:5/d#t", "a#b@c", "t"),
        ("postgresql://u:12/34@h/d#t", "12/34", "t"),
        ("postgresql://h:5/d#select 'a@b'", None, "select 'a@b'"),
        ("postgresql://u@h:5/d#select 'a@b'", None, "select 'a@b'"),
        ("postgresql://u:p@h/d#select 'a:b@c'", "p", "select 'a:b@c'"),
    ],
)
def test_an_address_is_split_around_its_password(address, password, subject):
    database = Database.at(address)
    assert (database.engine.url.password, database.subject) == (password, subject)


def test_a_wrong_name_lists_the_tables_and_creates_nothing(sqlite, tmp_path):
    sqlite("CREATE TABLE heats (kg)")
    with pytest.raises(TundishError, match='Did you mean "heats"'):
        open_source(f"{sqlite.url}#heat")
    with pytest.raises(TundishError, match="no such database"):
        open_source(f"sqlite:///{tmp_path}/other.db#heats")
    assert not (tmp_path / "other.db").exists()
