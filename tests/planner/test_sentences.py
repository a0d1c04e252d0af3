import pandas as pd
import pytest

from evo_jupyter.sentences import describe_result, spell


@pytest.mark.parametrize(
    ("number", "text"), [(2024, "2024"), (2501.714, "2,501.71"), (12000, "12,000"), (1e45, "1e+45")]
)
def test_numbers_read_as_in_the_table(number, text):
    assert spell(number) == text


def test_a_short_ranking_is_given_whole():
    frame = pd.DataFrame({"name": ["Ann", "Bo"], "total": [9, 4]})

    assert describe_result("top two", frame) == "Top two: Ann (9), Bo (4)."
