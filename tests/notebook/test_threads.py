"""JupyterLab sends a widget's events to a subshell, which is a thread beside the running cell."""

from threading import Thread

import pandas as pd


def test_a_widget_waits_for_the_running_cell(make_evo):
    evo = make_evo(sales=pd.DataFrame({"amount": [1, 2]}))
    evo.build()
    found = []
    click = Thread(target=lambda: found.extend(evo.browse("amount")))
    with evo._toolbox():
        click.start()
        click.join(0.3)
        assert click.is_alive()
    click.join()
    assert found
