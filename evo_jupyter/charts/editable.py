"""A figure as an Altair chart. Altair is slow to import, so only `Answer.chart` comes here."""

import base64
from io import BytesIO
from typing import Any

import altair as alt
import pandas as pd

from evo_jupyter.charts.figure import Figure
from evo_jupyter.charts.vega_lite import specification

_JUPYTERLAB_MIME_TYPE = "application/vnd.vegalite.v5+json"


class OfflineChart(alt.Chart):
    """Shown by JupyterLab's own renderer, where Altair's default would fetch scripts."""

    def _repr_mimebundle_(self, *args: Any, **options: Any) -> Any:
        if alt.renderers.active != "default":
            return super()._repr_mimebundle_(*args, **options)
        picture = BytesIO()
        self.save(picture, format="png")
        return {
            _JUPYTERLAB_MIME_TYPE: self.to_dict(),
            "image/png": base64.b64encode(picture.getvalue()).decode(),
            "text/plain": str(self.description),
        }


def editable(figure: Figure) -> alt.Chart:
    spec = specification(figure)
    plain = alt.Chart.from_dict(spec)
    # With a frame for its data, `encode(color="region")` finds the type by itself.
    frame = pd.DataFrame(spec["data"]["values"])
    if figure.step:
        frame[frame.columns[0]] = pd.to_datetime(frame.iloc[:, 0])
    chart = OfflineChart(frame, **{part: plain[part] for part in spec if part != "data"})
    if figure.remarks:
        chart.title = alt.Title("", subtitle=figure.remarks, anchor="start")
    return chart
