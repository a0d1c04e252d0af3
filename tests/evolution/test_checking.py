import pytest

from evo_jupyter import EvoError
from tests.scripted_model import Fail, ScriptedModel, answer

SQL = "SELECT sum(revenue) FROM orders"
KEY = """
today: 2025-05-10
questions:
  - {question: Total revenue last month, rows: 12}
  - {question: Total revenue, sql: SELECT max(revenue) FROM orders}
  - {question: Total profit, unknown: true}
  - {question: <b>Takings</b>, rows: 42}
  - {question: Total revenue by region, sql: SELECT 1 FROM gone}
"""


def test_outcomes_are_kept_apart(make_evo, orders, key_path):
    key_path.write_text(KEY)
    report = make_evo(orders=orders).check()
    outcomes = [verdict.outcome for each in report.questions for verdict in each.verdicts]
    assert outcomes == ["right", "wrong", "rightly_declined", "wrongly_declined", "error"]
    assert not report.passed
    assert "Total revenue (wrong)\n  Expected: 20\n  Got: 42" in str(report)
    assert "&lt;b&gt;Takings" in report._repr_mimebundle_()["text/html"]


def test_a_sampled_model_is_asked_several_times(make_evo, orders):
    with ScriptedModel(answer(SQL), answer(SQL.replace("sum", "min")), answer(SQL)) as model:
        evo = make_evo(orders=orders, options=model.options)
        evo.teach("Takings?", f"{SQL} WHERE 314 > 0")
        report = evo.check()
    assert (report.right, report.wrong, report.unstable) == (2, 1, ["Takings?"])
    assert "unstable: 2 right, 1 wrong" in str(report)
    assert "314 > 0" not in model.received
    assert evo.check(model="builtin").runs == 1


def test_a_failing_provider_is_no_refusal(make_evo, orders):
    with ScriptedModel(Fail(401)) as model:
        evo = make_evo(orders=orders, options=model.options)
        evo.teach("Profit?", unknown=True)
        report = evo.check(runs=1)
    assert (report.status, report.errors, report.rightly_declined) == ("error", 1, 0)


def test_nothing_checked_is_no_pass(make_evo, orders):
    evo = make_evo(orders=orders)
    assert not evo.check().passed
    evo.teach("Profit?", unknown=True)
    elsewhere = make_evo(parts=orders).check()
    assert (elsewhere.passed, elsewhere.skipped) == (False, ["Profit?"])
    with pytest.raises(EvoError, match="No data"):
        make_evo().check()
    with pytest.raises(EvoError, match=r"gone\.yaml"):
        evo.check("gone.yaml")
    with pytest.raises(EvoError, match="above zero"):
        evo.check(runs=0)
