from datetime import date

import pandas as pd

from evo_jupyter.view import answer_text, answer_view
from kernel_tools.signals.superseded import Superseded
from tests.signals.tables import shop
from tests.view.samples import answered


def test_fresh_data_shows_only_in_its_fold(make_evo):
    view = answer_view(make_evo(**shop()).ask("total amount"))
    [entry] = next(fold.entries for fold in view.folds if fold.id == "freshness")
    assert (view.signals, entry.title, entry.aside) == ([], "orders", "fresh")
    assert entry.facts[0].text == "2025-04-14, yesterday"


def test_stale_data_and_a_quiet_leader_are_each_said_once(make_evo):
    evo = make_evo(options={"today": "2025-05-05"}, **shop())
    blocks = answer_text(evo.ask("Which customer has the most orders?")).split("\n\n")
    assert "\n".join(blocks[2:4]).splitlines() == [
        "Stale data: The newest record in orders is from 2025-04-14, 3 weeks ago. "
        "Records used to come daily.",
        "Gone quiet: Ann has the most, but was last seen 2024-03-31; most active lately: Cy, Bob.",
        "  Name  Count  Last seen   Status",
        "  ----  -----  ----------  ------",
        "  Ann     456  2024-03-31  quiet",
        "  Cy       45  2025-04-14  active",
        "  Bob     120  2025-04-14  active",
    ]


def test_what_was_superseded_is_marked_by_its_standing():
    def replaced(name, **fields):
        return Superseded(source=name, by="new", chain=[name, "new"], **fields)

    aside = replaced("a", set_aside=True, date=date(2025, 1, 2), reason="Recounted")
    rows = [aside, replaced("b"), replaced("c", partial=True), replaced("d", proposed=True)]
    [signal] = answer_view(answered(superseded=rows)).signals
    assert signal.table.rows == [
        ["b → new", "used", "", ""],
        ["c → new", "partial", "", ""],
        ["d → new", "proposed", "", ""],
        ["a → new", "set aside", "2025-01-02", "Recounted"],
    ]
    assert signal.tone == "warning"
    assert answer_view(answered(superseded=[aside])).signals[0].tone == "info"


def test_a_quote_keeps_its_lines():
    quotes = pd.DataFrame({"quote": ["Turn the key.\nThen wait."], "location": ["keys.md:3"]})
    assert answer_text(answered(df=quotes)).splitlines()[4:6] == [
        "Turn the key.  keys.md:3",
        "Then wait.",
    ]
