"""Names that could be of more than one thing."""

import pandas as pd
import pytest


@pytest.fixture
def music(make_evo):
    bands = pd.DataFrame({"band_id": [1, 2], "name": ["Red Kite", "Marsh"]})
    albums = pd.DataFrame(
        {"album_id": [1, 2, 3], "band_id": [1, 1, 2], "title": ["Red Kite", "Two", "Fen"]}
    )
    return make_evo(bands=bands, albums=albums)


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many albums does Red Kite have?", 2),
        ("How many Red Kite albums are there?", 2),
        ("How many albums by Red Kite?", 2),
        ("How many albums are called Red Kite?", 1),
        ("How many albums have the title Red Kite?", 1),
    ],
)
def test_a_band_is_not_taken_for_the_album_of_its_name(music, question, count):
    assert music.ask(question).df.iat[0, 0] == count
