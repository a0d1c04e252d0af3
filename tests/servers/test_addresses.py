"""Database URLs, and the passwords in them. Every one points at this test's own server or port."""

import socket
import sys
import traceback
from urllib.parse import quote

import pytest
import sqlalchemy
from click.testing import CliRunner

from evo_jupyter import EvoError
from evo_jupyter.cli import main
from kernel_tools.passwords import without_passwords
from tests.notebook.conftest import shell  # noqa: F401
from tests.servers.asking import value

KITES = "CREATE TABLE kites (span INTEGER); INSERT INTO kites VALUES (4), (5)"
QUESTION = "What is the total span?"


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def failure(make_evo, url):
    with pytest.raises(EvoError) as raised:
        make_evo(url)
    return "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:{secret}@{port}/shop", "refused"),
        ("postgresql://ann:x@{secret}@{port}/shop", "refused"),
        ("postgresql://ann@{port}/shop?password={secret}", "refused"),
        ("postgresql://ann:{secret}@{port}/shop?nonsense=1", "nonsense"),
        ("mysql://ann:{secret}@{port}/shop", "refused"),
        ("postgresql://ann:{secret}@{port}x/shop", "not a database URL"),
        ("postgrse://ann:{secret}@{port}/shop", "no dialect called postgrse"),
        ("postgresql:/ann:{secret}@{port}/shop", "no file or folder"),
        ("postgresql://ann:${secret}@{port}/shop", "not set"),
        ("$NO_SUCH_VARIABLE", "NO_SUCH_VARIABLE is not set"),
        ("sqlite://", "empty"),
    ],
)
def test_a_failure_names_its_cause_and_no_password(make_evo, closed_port, url, cause):
    said = failure(make_evo, url.format(secret="hunter2", port=closed_port))

    assert cause in said
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("scheme", "driver", "advice"),
    [
        ("postgresql", "psycopg", "`postgres` extra"),
        ("mariadb", "pymysql", "`mysql` extra"),
        ("mssql+pyodbc", "pyodbc", "Install it"),
    ],
)
def test_a_missing_driver_is_named(make_evo, monkeypatch, closed_port, scheme, driver, advice):
    monkeypatch.setitem(sys.modules, driver, None)

    said = failure(make_evo, f"{scheme}://ann@{closed_port}/shop")

    assert f"driver {driver} is not installed" in said
    assert advice in said


def test_a_wrong_password(make_evo, make_postgres):
    url = sqlalchemy.make_url(make_postgres()).set(password="hunter2")

    said = failure(make_evo, url)

    assert "password authentication failed" in said
    assert "hunter2" not in said


def test_a_sqlite_url_is_its_file(make_evo, make_sqlite):
    assert value(make_evo(f"sqlite:///{make_sqlite(KITES)}"), QUESTION) == 9


def test_connecting_again_replaces_the_source(make_evo, make_postgres):
    url = make_postgres(KITES)

    assert value(make_evo(url, url), QUESTION) == 9


def test_the_password_reaches_no_output_and_no_file(
    shell,  # noqa: F811
    make_postgres,
    monkeypatch,
    tmp_path,
    capfd,
):
    url = make_postgres(KITES)
    secret = sqlalchemy.make_url(url).password
    monkeypatch.setenv("WAREHOUSE", url)
    monkeypatch.setenv("WAREHOUSE_PASSWORD", secret)
    shell.user_ns["address"], shown = url, []
    monkeypatch.setattr(shell.display_pub, "publish", lambda data, *_, **__: shown.append(data))
    sources = [url, "$WAREHOUSE", "$address", url.replace(secret, "${WAREHOUSE_PASSWORD}")]
    for source in sources:
        shell.run_line_magic("evo", f"connect {source}")
        assert value_in(shell) == 9
    for slip in (f"conect {url}", f"connect --dayfirst x --monthfirst {url}", f"--on {url} span"):
        try:
            shown.append(shell.run_line_magic("evo", slip))
        except EvoError as error:
            shown.append(error)
    shell.run_line_magic("evo", "define reach = SUM(span)")
    shown.append(shell.run_line_magic("evo", "status"))
    shell.run_line_magic("evo", "export ontology.json")

    for words in ([QUESTION, url], ["$WAREHOUSE", QUESTION], [QUESTION, f"x {url}"]):
        shown.append((done := CliRunner().invoke(main, ["ask", "--json", *words])).output)
        assert done.exit_code == (2 if "x " in words[1] else 0), done.output

    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) >= 2
    assert secret not in repr([shown, list(map(str, shown)), capfd.readouterr(), files])


def value_in(shell):  # noqa: F811
    shell.run_cell_magic("evo", "-o answer", QUESTION)
    return shell.user_ns["answer"].df.iloc[0, 0]


def test_passwords_are_found_in_any_text():
    secret = "p@ss/" + quote("w rd")
    text = f"see x://ann:{secret}@db/shop?sslmode=on&token=abc and http://host:80/@a?key=1"

    assert without_passwords(text) == (
        "see x://ann:***@db/shop?sslmode=on&token=*** and http://host:80/@a?key=1"
    )
