"""`make_postgres(script)` and `make_mariadb(script)` give the URL of a new database."""

import importlib.util
import os
import shutil
import uuid
from contextlib import ExitStack, closing

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def execute(url, script):
    """Run statements as the database's owner, and commit them."""
    import sqlalchemy

    # The flag lets PyMySQL send several statements at once.
    options = {"client_flag": 1 << 16} if "pymysql" in url else {}
    engine = sqlalchemy.create_engine(
        url, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT", connect_args=options
    )
    with closing(engine.raw_connection()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute(script)
        while cursor.nextset():
            pass
        return [tuple(row) for row in cursor.fetchall()] if cursor.description else None


def _databases(variable):
    from tests.servers.launch import SERVERS, NotInstalledError

    with ExitStack() as stack:
        try:
            server = os.environ.get(variable) or stack.enter_context(SERVERS[variable]())
        except NotInstalledError as error:
            missing(str(error))

        def make(script=""):
            name = f"db_{uuid.uuid4().hex[:12]}"
            execute(server, f"CREATE DATABASE {name}")
            url = f"{server.rpartition('/')[0]}/{name}"
            if script:
                execute(url, script)
            return url

        yield make


@pytest.fixture(scope="session")
def make_postgres():
    yield from _databases("TEST_POSTGRES_URL")


@pytest.fixture(scope="session")
def make_mariadb():
    yield from _databases("TEST_MARIADB_URL")


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    if not importlib.util.find_spec("pyspark"):
        missing("the Spark tests need the spark extra: uv run --extra spark pytest")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        missing("the Spark tests need Java")
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        # Short queries on tiny tables are over before compiling them would pay.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.shuffle.partitions": "1",
        # Far from UTC, so that a time zone applied twice or not at all moves a date.
        "spark.sql.session.timeZone": "Pacific/Auckland",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.chdir(tmp_path_factory.mktemp("spark"))
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()
