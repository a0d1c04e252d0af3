"""Readings that parse, but that rest on a chance match."""

import pandas as pd
import pytest


@pytest.fixture
def library(make_evo):
    return make_evo(
        topics=pd.DataFrame({"topic_id": [1, 2], "name": ["Maths", "Art"]}),
        books=pd.DataFrame({"book_id": [1, 2], "topic_id": [1, 2], "pages": [90, 300]}),
        shelves=pd.DataFrame({"shelf_id": [1, 2], "name": ["Study", "Hall"]}),
        placings=pd.DataFrame({"book_id": [1, 1, 2], "shelf_id": [1, 2, 2]}),
    )


def test_a_value_far_from_anything_named_is_offered_and_not_used(library):
    answer = library.ask("List the names of all hall topics.")
    assert answer.status == "ambiguous", answer
    assert len(library.ask("Which books are on the Study shelf?").df) == 1


def test_the_different_rows_of_a_link_table_are_not_counted(library):
    assert library.ask("How many different placings are there?").status == "unknown"
    assert library.ask("How many placings are there?").df.iloc[0, 0] == 3


def test_a_column_after_the_sort_key_is_not_taken_to_be_shown(make_evo):
    boats = pd.DataFrame({"name": ["A", "B"], "built_year": [1990, 1980], "class": ["x", "y"]})
    question = "What are the names of boats, ordered by year they were built and their class?"
    assert make_evo(boats=boats).ask(question).status == "unknown"


def test_nothing_is_found_only_by_a_reading_that_is_sure_or_confirmed(library):
    assert library.ask("Which books have more than 900 pages?").df.empty
    question = "Which shelves have books with more than 900 pages?"
    (reading,) = library.ask(question).options
    assert library.settle(question, reading).df.empty
