"""Drives JupyterLab as a user would."""

from pathlib import Path
from uuid import uuid4

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

PATIENCE_SECONDS = 90
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
LOAD = "%load_ext evo_jupyter"
ORDERS = """\
import pandas as pd
orders = pd.DataFrame({"region": ["North", "South", "North"], "revenue": [10, 20, 12]})"""

_IDLE = """path => {
    const widget = window.jupyterapp?.shell.currentWidget;
    return widget?.context?.path === path && widget.context.isReady
        && widget.sessionContext.session?.kernel?.status === 'idle';
}"""


def notebook_of(*sources):
    return new_notebook(cells=[new_code_cell(source) for source in sources], metadata=KERNEL)


class Lab:
    def __init__(self, browser, server):
        self.page = browser.new_page(viewport={"width": 1200, "height": 900})
        self.page.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.server = server
        self.panel = self.page.locator("#evo-panel")
        self.dialog = self.page.locator(".jp-Dialog")

    @property
    def cells(self):
        notebook = self.page.evaluate("jupyterapp.shell.currentWidget.id")
        return self.page.locator(f"#{notebook} .jp-Cell")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
        self.page.close()

    def folder(self, name):
        """Each notebook has its own, and so its own workspace."""
        folder = Path(self.server["root_dir"], name)
        folder.mkdir(exist_ok=True)
        return folder

    def open(self, notebook, name):
        """A second notebook opens in the same page."""
        path = f"{name}/{name}.ipynb"
        nbformat.write(notebook, self.folder(name) / f"{name}.ipynb")
        if self.page.url == "about:blank":
            url, token = self.server["url"], self.server["token"]
            self.page.goto(f"{url}lab/workspaces/{uuid4().hex}/tree/{path}?token={token}")
            self.page.wait_for_function(_IDLE, arg=path)
        else:
            self.switch_to(name)

    def switch_to(self, name):
        path = f"{name}/{name}.ipynb"
        self.command("docmanager:open", path=path)
        self.page.wait_for_function(_IDLE, arg=path)

    def reload(self):
        path = self._path()
        self.command("docmanager:save")
        self.page.reload()
        self.page.wait_for_function(_IDLE, arg=path)

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.page.wait_for_function(_IDLE, arg=self._path())

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def select(self, index):
        self.page.evaluate(
            "index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index
        )
        return self.cells.nth(index)

    def run(self, source):
        """Add a cell at the end, and run it."""
        index = self.page.evaluate(
            """source => {
                const shared = jupyterapp.shell.currentWidget.model.sharedModel;
                shared.addCell({cell_type: 'code', source});
                return shared.cells.length - 1;
            }""",
            source,
        )
        cell = self.select(index)
        self.command("notebook:run-cell")
        return cell

    def ask(self, question):
        return self.run(f"%%evo\n{question}")

    def tab(self, name):
        self.command("evo:open-panel")
        self.panel.get_by_role("tab", name=name).click()

    def section(self, title):
        return self.panel.locator(f'[data-section="{title}"]')

    def accept(self, label):
        self.dialog.get_by_role("button", name=label).click()

    def use_theme(self, name):
        self.command("apputils:change-theme", theme=name)
        self.page.wait_for_selector(f'body[data-jp-theme-name="{name}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def saved(self):
        self.command("docmanager:save")
        return nbformat.read(Path(self.server["root_dir"], self._path()), as_version=4)

    def _path(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
