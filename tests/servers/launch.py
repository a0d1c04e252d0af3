"""Throwaway database servers on loopback.

`python -m tests.servers.launch COMMAND...` starts both, runs the command with their URLs in
TEST_POSTGRES_URL and TEST_MARIADB_URL, and stops them.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy

# Debian keeps both off an ordinary user's PATH.
FOLDERS = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), "/usr/sbin"]
# Neither server agrees to run as root.
ACCOUNT = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


class NotInstalledError(Exception):
    pass


@contextmanager
def postgres():
    initdb, server = program("initdb"), program("postgres")
    password, port = secrets.token_hex(8), free_port()
    with own_folder() as folder:
        (folder / "password").write_text(password)
        prepare(
            f"{initdb} -D data -U analyst -A scram-sha-256 --pwfile password -E UTF8 "
            "--locale C.UTF-8 --no-sync",
            folder,
        )
        command = f"{server} -D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        url = f"postgresql+psycopg://analyst:{password}@127.0.0.1:{port}/postgres"
        with serving(command, folder, url, stop=signal.SIGINT):
            yield url


@contextmanager
def mariadb():
    install, server = program("mariadb-install-db"), program("mariadbd")
    password, port = secrets.token_hex(8), free_port()
    with own_folder() as folder:
        options = f"--no-defaults --datadir={folder}/data --innodb-log-file-size=8M"
        prepare(f"{install} {options} --skip-test-db", folder)
        (folder / "init.sql").write_text(
            f"GRANT ALL ON *.* TO analyst@'127.0.0.1' IDENTIFIED BY '{password}' WITH GRANT OPTION;"
        )
        command = (
            f"{server} {options} --bind-address=127.0.0.1 --port={port} --socket={folder}/socket "
            f"--init-file={folder}/init.sql --skip-name-resolve --character-set-server=utf8mb4 "
            "--innodb-flush-log-at-trx-commit=0 --debug-no-sync"
        )
        url = f"mariadb+pymysql://analyst:{password}@127.0.0.1:{port}/mysql"
        with serving(command, folder, url, stop=signal.SIGTERM):
            yield url


SERVERS = {"TEST_POSTGRES_URL": postgres, "TEST_MARIADB_URL": mariadb}


def program(name):
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), *FOLDERS]))
    if path is None:
        raise NotInstalledError(f"{name} is not installed")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def own_folder():
    with tempfile.TemporaryDirectory(prefix="evo-server-") as folder:
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)
        yield Path(folder)


def prepare(command, folder):
    done = subprocess.run(command.split(), cwd=folder, user=ACCOUNT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def serving(command, folder, url, stop):
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command.split(), cwd=folder, user=ACCOUNT, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not answers(url):
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.1)
        yield
    finally:
        server.send_signal(stop)
        server.wait()


def answers(url):
    try:
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect().close()
    except sqlalchemy.exc.OperationalError:
        return False
    return True


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as stack:
        urls = {variable: stack.enter_context(start()) for variable, start in SERVERS.items()}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | urls).returncode)
