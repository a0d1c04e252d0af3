import pytest

from tests.scripted_model import answer, call
from tests.trade import flat, trade_frames

ROWS = flat()
TAKINGS = "SELECT SUM(revenue) AS takings FROM orders"
SPENDING = "SELECT SUM(cost) FROM orders"
ON_THE_WEB = " WHERE channel = 'web'"
WEB = ROWS[ROWS.channel == "web"]


@pytest.fixture
def kernel(make_evo):
    frames = trade_frames()
    return lambda model=None: make_evo(
        options={"namespace": frames, **(model.options if model else {})}
    )


def test_only_a_follow_up_is_sent_with_the_earlier_question(script, kernel):
    model = script(answer(TAKINGS), answer(TAKINGS + ON_THE_WEB), answer(SPENDING))
    evo = kernel(model)
    evo.ask("What did we take in?")
    assert evo.ask("And only on the web?").question == "What did we take in? → And only on the web?"
    assert "What did we take in? → And only on the web?" in model.told()
    assert TAKINGS in model.told()
    assert evo.ask("And what did we pay out?").follows is None
    assert "take in" not in model.told()


@pytest.mark.parametrize(
    "question",
    [
        "Now takings by store last month",
        "For each outlet what did we take?",
        "takings for Germany only",
        "Can buyers see their spending?",
        "Do these rules apply to resellers?",
        "What is this dataset about?",
        "En 2024, combien avons-nous vendu en tout?",
    ],
)
def test_words_that_only_a_model_can_read_do_not_make_a_follow_up(script, kernel, question):
    evo = kernel(script(answer(TAKINGS)))
    evo.ask("What came in over the web?")
    assert evo.ask(question).follows is None


@pytest.mark.parametrize("question", ["und nur Germany?", "leave out the refunds", "那退款呢？"])
def test_nor_do_they_hide_one(script, kernel, question):
    evo = kernel(script(answer(TAKINGS)))
    evo.ask("What came in?")
    assert evo.ask(question).follows == "What came in?"


def test_the_same_words_replay_by_what_they_follow(script, kernel):
    queries = [TAKINGS, TAKINGS + ON_THE_WEB, SPENDING, SPENDING + ON_THE_WEB]
    questions = ["What did we take in?", "and for web?", "What did we pay out?", "and for web?"]
    evo = kernel(script(*map(answer, queries)))
    assert [evo.ask(question).usage.model_calls for question in questions] == [1] * 4
    again = list(map(kernel().ask, questions[2:] + questions[:2]))
    assert all(each.replayed for each in again)
    figures = [again[at].df.iloc[0, 0] for at in (1, 3)]
    assert figures == pytest.approx([WEB.cost.sum(), WEB.revenue.sum()])


def test_a_follow_up_is_asked_afresh_once_its_question_has_another_query(script, kernel):
    evo = kernel(script(answer(TAKINGS), answer(TAKINGS + ON_THE_WEB)))
    for question in ("What did we take in?", "and for web?"):
        evo.ask(question)
    evo.teach("What did we take in?", f"{TAKINGS} WHERE status = 'shipped'")
    evo.ask("What did we take in?")
    assert evo.ask("and for web?").usage.model_calls == 1


def test_it_reads_the_earlier_result_without_seeing_it(script, kernel):
    best = (
        "SELECT name AS who, SUM(revenue) AS takings FROM orders JOIN customers USING (customer_id)"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 3"
    )
    look = call("execute_sql", sql="SELECT who FROM earlier_result")
    last = answer("SELECT who FROM earlier_result ORDER BY takings LIMIT 1")
    model = script(answer(best), look, last)
    questions = ["Who are our three best?", "Which of those comes last?"]
    first, second = map(kernel(model).ask, questions)
    assert list(second.df.who) == [first.df.who[2]]
    assert "earlier_result(who, takings)" in model.received
    assert "zqx" not in model.received.lower()
    assert list(map(kernel().ask, questions))[1].df.equals(second.df)


def test_a_definition_that_the_follow_up_drops_is_not_demanded(script, kernel):
    evo = kernel(script(answer(TAKINGS), answer(SPENDING)))
    evo.define("takings", "SUM(revenue)", table="orders")
    evo.ask("What are our takings?")
    assert evo.ask("what about cost?").status == "answered"
