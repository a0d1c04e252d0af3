"""Drives JupyterLab as a user would."""

from pathlib import Path

import nbformat

PATIENCE_SECONDS = 90


class Lab:
    def __init__(self, page, server):
        self.page = page
        self.server = server

    def open(self, notebook, name):
        self.path = Path(self.server["root_dir"], f"{name}.ipynb")
        nbformat.write(notebook, self.path)
        url, token = self.server["url"], self.server["token"]
        self.page.goto(f"{url}lab/workspaces/{name}/tree/{self.path.name}?token={token}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def use_theme(self, name):
        self.command("apputils:change-theme", theme=name)
        self.page.wait_for_selector(f'body[data-jp-theme-name="{name}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def saved(self):
        self.command("docmanager:save")
        return nbformat.read(self.path, as_version=4)
