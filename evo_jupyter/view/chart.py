"""An answer's chart, or why the one that was asked for is not drawn."""

from evo_jupyter.answer import Answer
from evo_jupyter.charts.choice import figure_of
from evo_jupyter.charts.figure import NoChartError
from evo_jupyter.charts.vega_lite import specification
from evo_jupyter.view.model import Chart


def chart_view(answer: Answer) -> tuple[Chart | None, list[str]]:
    """The chart, and the notes about its absence."""
    try:
        figure = figure_of(answer)
    except NoChartError as error:
        return None, [f"No chart is drawn: {error}"]
    if figure is None:
        return None, []
    chart = Chart(spec=specification(figure), caption=" ".join(figure.remarks))
    chart._figure = figure
    return chart, []
