import pytest

from tests.scripted_model import ScriptedModel, answer

OLD, NEW = "0001-use-cron.md", "0002-use-queues.md"


@pytest.fixture
def records(tmp_path, make_evo):
    def make(old="", new="", **options):
        folder = tmp_path / "records"
        folder.mkdir()
        for name, top, title in ((OLD, old, "Use cron"), (NEW, new, "Use queues")):
            parts = [top, f"# {title}"] if top.startswith("---") else [f"# {title}", top]
            body = f"## Decision\n\nWe schedule jobs so: {title}.\n"
            (folder / name).write_text("\n\n".join([*parts, body]))
        return make_evo(folder, options=options)

    return make


@pytest.mark.parametrize(
    ("old", "new", "standing"),
    [
        (f"## Status\n\nSuperseded by [2. Use queues]({NEW})", "", "replaced"),
        (f"## Status\n\nAccepted\n\nSuperceded by [2. Use queues](./{NEW})", "", "replaced"),
        ("## Status\n\nSuperseded on 2024-02-01 by ADR-0002", "", "replaced"),
        ("* Status: superseded by ADR 2", "", "replaced"),
        ("**Status:** Deprecated, replaced by Use queues", "", "replaced"),
        ("| a | b |\n|---|---|\n| Status | Superseded by 0002 |", "", "replaced"),
        (f"> **Note:** This document has been replaced by [that]({NEW}).", "", "replaced"),
        (f"---\nsuperseded_by: {NEW}\n---", "", "replaced"),
        ("---\nsuperseded-by: [[0002-use-queues]]\n---", "", "replaced"),
        ("---\nstatus: superseded by ADR-0002\n---", "", "replaced"),
        ("状态：已被 0002 取代", "", "replaced"),
        ("", "---\nsupersedes: [0001]\n---", "replaced"),
        ("", f"## Status\n\nAccepted\n\nSupersedes [1. Use cron]({OLD})", "replaced"),
        ("", "Replaces: ADR-1", "replaced"),
        ("## Status\n\nPartially superseded by ADR-2", "", "partial"),
        ("## Status\n\nSuperseded in part by ADR-2", "", "partial"),
        ("", f"This ADR supersedes parts of [1]({OLD}).", "partial"),
        ("", "---\nstatus: draft\nsupersedes: 1\n---", "proposed"),
        ("", "## Status\n\nRejected. Supersedes ADR-1", "proposed"),
        ("This ADR will be superseded by ADR-2.", "", "proposed"),
        (f"Old servers are replaced by [new ones]({NEW}).", "", None),
        ("## Status\n\nAccepted, not superseded by ADR-2", "", None),
        ("", "This replaces 1 of our servers.", None),
    ],
)
def test_the_usual_wordings(records, old, new, standing):
    found = records(old, new).ask("Is ADR 1 still in force?")
    said = [
        (each.by, "partial" if each.partial else "proposed" if each.proposed else "replaced")
        for each in found.superseded
    ]
    assert said == ([("0002: Use queues", standing)] if standing else [])
    assert found.text.startswith("No." if standing == "replaced" else "Yes.")


def test_a_quote_comes_from_what_is_in_force_unless_the_old_is_named(records):
    evo = records()
    evo.supersede(OLD, "Use queues", "Cron drops jobs")
    current = evo.ask("How do we schedule jobs?")
    assert list(current.df.title) == ["Use queues"]
    assert [(s.source, s.set_aside) for s in current.superseded] == [("0001: Use cron", True)]
    named = evo.ask("What does ADR 1 say about jobs?")
    assert (list(named.df.title), named.superseded[0].set_aside) == (["Use cron"], False)
    only_old = evo.ask("What do the docs say about cron?")
    assert (only_old.status, only_old.superseded[0].reason) == ("unknown", "Cron drops jobs")


def test_a_model_that_quotes_a_superseded_document_is_flagged(records):
    sql = "SELECT quote FROM records_passages WHERE title = 'Use cron'"
    with ScriptedModel(answer(sql)) as model:
        found = records("Status: Superseded by 2", **model.options).ask("What runs jobs?")
    assert [each.by for each in found.superseded] == ["0002: Use queues"]
