"""A real JupyterLab on loopback, and the Chromium that is on PATH."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE_SECONDS, Lab

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Otherwise only the cells in sight are in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("the browser tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    home, root = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
    for plugin, values in SETTINGS.items():
        path = home / "lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    environment = {name: value for name, value in os.environ.items() if name != "EVO_MODEL"}
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        environment[name] = str(home)
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={secrets.token_hex()}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    log = home / "server.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "jupyterlab", *options]
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        # The server writes this page once the file with its address is complete.
        while not any(home.glob("jpserver-*-open.html")):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield json.loads(next(home.glob("jpserver-*.json")).read_text())
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


@pytest.fixture
def lab(browser, server):
    with Lab(browser, server) as lab:
        yield lab


@pytest.fixture(scope="module")
def shared_lab(browser, server):
    """One page for a module, since loading JupyterLab and a kernel takes most of a test's time."""
    with Lab(browser, server) as lab:
        yield lab
