"""How results look. One view model is computed here; text, HTML and JupyterLab only draw it."""

from evo_jupyter.view.answer import answer_view
from evo_jupyter.view.bundle import ANSWER_MIME_TYPE, answer_bundle, answer_text

__all__ = ["ANSWER_MIME_TYPE", "answer_bundle", "answer_text", "answer_view"]
