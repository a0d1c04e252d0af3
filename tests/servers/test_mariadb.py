"""What is particular to MariaDB: collations, modes, and its loose types."""

import pytest
import sqlalchemy

from evo_jupyter import EvoError
from tests.servers.asking import rows, value
from tests.servers.fixtures import execute


def test_comments_keys_views_and_peculiar_types(make_evo, make_mariadb):
    url = make_mariadb("""
        SET sql_mode = '';
        CREATE TABLE people (pk int PRIMARY KEY, city varchar(9) CHARSET latin1);
        INSERT INTO people VALUES (1, 'Malmö'), (2, 'Malmo'), (3, 'Lima');
        CREATE TABLE loans (loan_id int PRIMARY KEY, holder int REFERENCES people (pk),
            v7 int unsigned COMMENT 'Outstanding balance', is_secured bit(1), opened_on date,
            kind enum('car', 'home'), terms json, scan blob, cutoff time);
        INSERT INTO loans VALUES (1, 1, 10, 1, '0000-00-00', 'car', '{}', 'x', '10:00'),
            (2, 2, 20, 0, '2024-05-06', 'car', NULL, NULL, NULL),
            (3, 3, 40, 1, '2024-07-08', 'home', NULL, NULL, NULL);
        CREATE VIEW large_loans AS SELECT * FROM loans WHERE v7 > 15""")
    evo = make_evo(url.replace("mariadb+pymysql", "mysql"))

    assert evo.status().sources[0].kind == "MariaDB"
    assert rows(evo, "total outstanding balance of loans by city") == {
        ("Malmö", 10),
        ("Malmo", 20),
        ("Lima", 40),
    }
    assert value(evo, "How many loans are secured?") == 2
    assert str(value(evo, "What is the earliest opened on of loans?").date()) == "2024-05-06"
    assert rows(evo, "number of loans by kind") == {("car", 2), ("home", 1)}
    assert value(evo, "How many large loans are there?") == 2


def test_keys_that_differ_only_by_case_stay_apart(make_evo, make_mariadb):
    evo = make_evo(
        make_mariadb("""
        CREATE TABLE videos (video_id varchar(9), topic text);
        INSERT INTO videos VALUES ('aB1', 'cats'), ('Ab1', 'dogs');
        CREATE TABLE plays (video_id varchar(9), seconds int);
        INSERT INTO plays VALUES ('aB1', 1), ('aB1', 2), ('Ab1', 8)""")
    )

    assert rows(evo, "total seconds by topic") == {("cats", 3), ("dogs", 8)}


def test_the_source_is_the_database_in_the_url(make_evo, make_mariadb):
    other = make_mariadb("CREATE TABLE secrets (n int)").rpartition("/")[2]
    url = make_mariadb("""
        CREATE TABLE log (n int);
        CREATE FUNCTION note() RETURNS int BEGIN INSERT INTO log VALUES (1); RETURN 1; END;
        CREATE VIEW noted AS SELECT note() AS n""")
    evo = make_evo(url)

    with pytest.raises(EvoError, match="no table"):
        evo.teach("Peek", f"SELECT * FROM log, {other}.secrets")
    with pytest.raises(EvoError, match="READ ONLY"):
        evo._catalog["log"].engine.rows("SELECT note()")

    assert "noted" in evo.status().sources[0].notes[0]
    assert execute(url, "SELECT * FROM log") == []


def test_a_session_in_strict_modes(make_evo, make_mariadb):
    url = make_mariadb("""CREATE TABLE files (folder text, size int);
        INSERT INTO files VALUES ('c:\\\\', 1), ('home', 2), ('home', 5), (NULL, 9)""")
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql("SET sql_mode = 'ANSI,ONLY_FULL_GROUP_BY,NO_BACKSLASH_ESCAPES'")
        evo = make_evo(connection)

        assert ("home", 3.5) in rows(evo, "median size by folder")
        assert ("home", 7) in rows(evo, "total size by folder, sorted by folder")
        with pytest.raises(EvoError, match="NO_BACKSLASH_ESCAPES"):
            evo.ask("total size of files whose folder contains 'c:\\'")
