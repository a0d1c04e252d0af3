import pytest

from evo_jupyter.notebook.arguments import Option, parse, split

OPTIONS = [Option("-o", "NAME"), Option("--on", "SOURCE", repeats=True), Option("--fresh")]


@pytest.mark.parametrize(
    ("line", "text", "given"),
    [
        ("", "", {}),
        ("-o a --fresh Who's  best?", "Who's  best?", {"-o": ["a"], "--fresh": []}),
        ("Who's best? --on=a --on 'b c'", "Who's best?", {"--on": ["a", "b c"]}),
        ("Ann's or --fresh", "Ann's or", {"--fresh": []}),
        ("x = note = 'it''s --on a' --on b", "x = note = 'it''s --on a'", {"--on": ["b"]}),
        ('x = "a --fresh b" -c -1 -- why', 'x = "a --fresh b" -c -1 -- why', {}),
        ("a.csv --fresh  # no --on here", "a.csv", {"--fresh": []}),
        ("order # 5 = 'a  # b'", "order # 5 = 'a  # b'", {}),
        (r"C:\data\new file.csv", r"C:\data\new file.csv", {}),
    ],
)
def test_options_come_out_and_the_text_is_untouched(line, text, given):
    arguments = parse(line, OPTIONS)
    assert arguments.problems == []
    assert arguments.text == text
    assert {option.flag: values for option, values in arguments.given.items()} == given


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("x = 1 --no a", "no option --no"),
        ("-x why", "no option -x"),
        ("why -o", "-o needs a value"),
        ("-o --fresh why", "-o needs a value"),
        ("-o a -o b why", "only once"),
        ("x = 1 --on net sales", "“sales” belongs to no option"),
    ],
)
def test_problems_are_named(line, problem):
    assert problem in parse(line, OPTIONS).problems[0]


def test_split_respects_quotes_and_apostrophes():
    assert split("Ann's; 'a; b' ;; Bob's", ";") == ["Ann's", "a; b", "Bob's"]
