"""Words of free text: those that set a dominant group apart, and those that go with a measure."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, percent
from evo_jupyter.exploration.patterns.differences import difference
from evo_jupyter.exploration.patterns.imbalances import dominant
from evo_jupyter.exploration.sample import SMALLEST_GROUP, Dimension, Sample
from evo_jupyter.exploration.statistics import chance_of_table
from evo_jupyter.exploration.subject import Facet, Label, Subject
from kernel_tools.sql.names import literal

# No underscore, which LIKE would read as any character.
_WORD = re.compile(r"[^\W_]{4,30}")
_CHARACTERS_READ = 500
_ROWS_READ = 5000
_MOST_WORDS = 4
_MOST_KEYWORDS = 20
_SMALLEST_GAP = 0.3


def wordings(sample: Sample) -> Iterator[Lead]:
    for dimension in sample.dimensions:
        code = dominant(dimension)
        if code is None or len(dimension.labels) == 2:
            continue
        label, rows = dimension.labels[code], dimension.codes == code
        for text, values in sample.texts.items():
            (own, size), (rest, others) = _words(values[rows]), _words(values[~rows])
            sample.tests["wording"] += len(own)
            gaps = {
                word: count / size - rest[word] / max(others, 1)
                for word, count in own.items()
                if count >= SMALLEST_GROUP and word not in str(label).lower()
            }
            ranked = sorted(gaps, key=lambda word: (-gaps[word], word))
            words = [word for word in ranked if gaps[word] >= _SMALLEST_GAP][:_MOST_WORDS]
            if words and others:
                first, group = words[0], (dimension.facet, label)
                yield Lead(
                    "wording",
                    sample.subject,
                    (text, dimension.facet),
                    chance_of_table(own[first], size, own[first] + rest[first], size + others),
                    0.6 * gaps[first],
                    partial(_sql, sample.subject, text, group, words),
                    partial(_tell, sample.subject, text, group),
                    ChartRequest(),
                    (label,),
                    rows,
                )


def keywords(sample: Sample) -> Iterator[Lead]:
    """The rows whose text holds a common word are a group, like any other."""
    for text, values in sample.texts.items() if sample.measures else ():
        counts, size = _words(values)
        common = [
            word for word, count in counts.most_common() if SMALLEST_GROUP <= count <= size / 2
        ]
        lowered = values.str.lower()
        for word in common[:_MOST_KEYWORDS]:
            labels: list[Label] = [f"containing “{word}”", f"without “{word}”"]
            holds, lacks = (literal(label) for label in labels)
            sql = f"CASE WHEN {_holds(text, word)} THEN {holds} ELSE {lacks} END"
            codes = np.where(lowered.str.contains(word, regex=False, na=False), 0, 1)
            group = Dimension(replace(text, role="dimension", sql=sql), codes, labels)
            for measure in sample.measures:
                yield from difference(sample, measure, group, "wording")


def _holds(text: Facet, word: str) -> str:
    return f"LOWER({text.sql}) LIKE {literal(f'%{word}%')}"


def _words(texts: "pd.Series[str]") -> tuple[Counter[str], int]:
    """In how many of the texts each word stands, and how many texts were read."""
    read = texts.iloc[:: len(texts) // _ROWS_READ + 1].dropna()
    counts: Counter[str] = Counter()
    for text, count in read.value_counts().items():
        counts.update(dict.fromkeys(_WORD.findall(str(text)[:_CHARACTERS_READ].lower()), count))
    return counts, len(read)


def _sql(subject: Subject, text: Facet, group: tuple[Facet, Label], words: list[str]) -> str:
    facet, label = group
    shares = {
        f"percent in {label}": facet.equals(label),
        "percent in others": f"NOT {facet.equals(label)}",
    }

    def row(word: str) -> str:
        holds = f"100.0 * CAST({_holds(text, word)} AS INT)"
        outputs = [
            (name, f"AVG(CASE WHEN {test} THEN {holds} END)") for name, test in shares.items()
        ]
        return subject.select([("word", literal(word)), *outputs], [facet])

    return f"{' UNION ALL '.join(map(row, words))} ORDER BY 2 DESC, 1"


def _tell(
    subject: Subject, text: Facet, group: tuple[Facet, Label], frame: pd.DataFrame
) -> str | None:
    rows = [row for row in frame.dropna().itertuples(index=False) if row[1] > row[2]]
    if not rows:
        return None
    (word, own, rest), *more = rows
    also = ", ".join(f"“{word}” ({percent(share / 100)})" for word, share, _ in more)
    return (
        f"the {text.name} contains “{word}” in {percent(own / 100)} of the {subject.noun} with "
        f"{group[0].having(group[1])}, against {percent(rest / 100)} of all others"
        f"{'. Also common there: ' * bool(also)}{also}"
    )
