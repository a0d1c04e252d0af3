"""Answers that between them fill every part of the view."""

from datetime import date, datetime

import pandas as pd

from evo_jupyter.answer import Answer, Usage
from kernel_tools.ontology.records import Constraint, Evidence, Mapping
from kernel_tools.signals.results import Activity, Freshness, SourceFreshness
from kernel_tools.signals.superseded import Superseded
from kernel_tools.tools.results import Hop, Resolution, Step

DAY = date(2025, 1, 2)
MARKUP = '<img src=x onerror="window.injected=1"> $a$ \x1b[2J\u202e'


def answered(**changes):
    fields = {
        "question": "Revenue by region",
        "status": "answered",
        "text": "Revenue for 3 regions.",
        "df": pd.DataFrame({"region": ["North", "東京", None], "revenue": [1234.5, 7, None]}),
        "sql": "SELECT region, sum(revenue)\nFROM orders\nGROUP BY region",
    }
    return Answer(**fields | changes)


def filled_with(text):
    """An answer with `text` wherever a stranger's words can get."""
    owner = {"id": "x", "binding": "b"}
    resolution = Resolution(
        mention=text,
        term=text,
        kind=text,
        description=text,
        mapping=Mapping(**owner, term="t", table=text, sql=text),
        values=[text],
        constraints=[Constraint(**owner, term="t", kind="required", table=text, sql=text)],
        evidence=[
            Evidence(
                **owner,
                term="t",
                subject="t",
                claim=text,
                probe=text,
                result=(1,),
                at=datetime(2025, 1, 2),
            )
        ],
        related=[text],
        nearest=[text],
    )
    return Answer(
        question=text,
        status="ambiguous",
        text=text,
        reading=text,
        df=pd.DataFrame({text: [text, None]}),
        sql=text,
        notes=[text],
        reason=f"Because {text}",
        options=[text],
        next_steps=[f"Run `{text}`"],
        resolved=[resolution],
        freshness=Freshness(sources=[SourceFreshness(source=text, as_of=DAY, stale=True)]),
        activity=[Activity(name=text, count=1, last_seen=DAY, stale=True)],
        superseded=[Superseded(source=text, by=text, chain=[text, text], reason=text)],
        path=[Hop(source=text, relation=text, target=text, detail=text)],
        trace=[Step(tool=text, input=text, output=text, sent=text, failed=True)],
        usage=Usage(model_calls=1, input_tokens=1200, output_tokens=34, cost=0.0021, seconds=1.5),
        model=text,
    )
