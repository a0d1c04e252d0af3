"""The panel in stock ipywidgets, for frontends that do not run the JupyterLab extension."""

from evo_jupyter.notebook.widgets.tabs import panel

__all__ = ["panel"]
