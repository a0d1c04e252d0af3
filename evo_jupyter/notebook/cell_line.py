"""The progress line in a notebook cell."""

from html import escape
from uuid import uuid4

from IPython.core.displaypub import DisplayPublisher


class CellLine:
    def __init__(self, publisher: DisplayPublisher, *, owns_cell: bool) -> None:
        self._publisher = publisher
        self._owns_cell = owns_cell
        self._display_id = uuid4().hex
        self._shown = False

    def show(self, text: str) -> None:
        markup = f'<span class="mathjax_ignore" style="color:#808080">{escape(text)}</span>'
        self._publish({"text/plain": text, "text/html": markup})

    def erase(self) -> None:
        # Jupyter can only remove all of a cell's outputs. Beside other code's, ours is emptied.
        self._publish({})
        if self._owns_cell:
            self._publisher.clear_output()  # type: ignore[no-untyped-call]

    def _publish(self, data: dict[str, str]) -> None:
        transient = {"display_id": self._display_id}
        self._publisher.publish(data, transient=transient, update=self._shown)
        self._shown = True
