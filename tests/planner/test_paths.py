"""Walks over links, and who-questions, on a schema with other names than the demo's."""

import pandas as pd
import pytest

from kernel_tools.errors import QueryError
from kernel_tools.tools.traverse import Traverse

ENGINEERS = pd.DataFrame({"id": [1, 2, 3], "full_name": ["Uma Ott", "Vic Poe", "Wen Qi"]})
JOBS = pd.DataFrame(
    {
        "id": [10, 20, 30, 40],
        "name": ["ingest", "clean", "train", "audit"],
        "maintainer_id": [1, 2, 2, None],
    }
)
# `train` and `clean` need each other, so a walk must not go round for ever.
NEEDS = pd.DataFrame({"requires_id": [10, 20, 30], "job_id": [20, 30, 20]})


@pytest.fixture
def evo(make_evo):
    return make_evo(engineers=ENGINEERS, jobs=JOBS, job_links=NEEDS)


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("What does train depend on?", ["clean"]),
        ("What does train depend on, directly or indirectly?", ["clean", "ingest"]),
        ("Which jobs depend on ingest?", ["clean"]),
        ("What breaks if the ingest job fails?", ["clean", "train"]),
        ("Who maintains the jobs that clean depends on?", ["Uma Ott", "Vic Poe"]),
        ("What depends on audit?", []),
        ("What does Vic Poe maintain?", ["clean", "train"]),
        ("Who maintains ingest?", ["Uma Ott"]),
        ("Which jobs does Vic Poe maintain?", ["clean", "train"]),
    ],
)
def test_walks(evo, question, names):
    answer = evo.ask(question)

    assert answer.status == "answered", answer
    assert sorted(answer.df.iloc[:, 0]) == names


def test_the_path_has_each_edge_that_was_walked(evo):
    path = evo.ask("What is affected if ingest goes down?").path

    assert list(map(str, path)) == ["clean —requires→ ingest", "train —requires→ clean"]


def test_a_walk_sees_edited_links(make_evo):
    links = NEEDS.copy()
    evo = make_evo(jobs=JOBS, job_links=links)
    evo.ask("What depends on ingest?")

    links.loc[0, "job_id"] = 40

    assert list(evo.ask("What depends on ingest?").df["name"]) == ["audit"]


def test_the_tool_lists_edges_and_keeps_names_of_people_from_a_model(evo):
    with evo._toolbox() as box:
        listing = Traverse().run(box)
        found = Traverse(start="ingest", edge="jobs.maintainer_id").run(box)
        with pytest.raises(QueryError, match="No row of jobs"):
            Traverse(start="' OR 1=1 --", edge="job_links").run(box)

    assert "job_links: jobs -> jobs" in listing
    assert found.startswith("id = 1:")
    assert "Uma" not in found


def test_too_many_links_are_refused(evo):
    spec = evo._ontology.tool("traverse").but(limits={"pairs": 2})
    evo._ontology.commit({spec.id: spec}, "user", "A lower limit")

    with pytest.raises(QueryError, match="too many"):
        evo.ask("What depends on ingest?")


def test_a_bare_list_of_edges_is_walked(make_evo):
    edges = pd.DataFrame({"step": ["b", "c", "d"], "depends_on": ["alpha", "b", "alpha"]})
    evo = make_evo(pipeline=edges)

    assert sorted(evo.ask("What breaks if alpha fails?").df["step"]) == ["b", "c", "d"]
    assert evo.ask("What does alpha depend on?").df.empty


def test_owners_recorded_in_a_table_of_their_own(make_evo):
    ownership = pd.DataFrame({"job_id": [10, 20, 20], "engineer_id": [3, 1, 2]})
    evo = make_evo(
        engineers=ENGINEERS, jobs=JOBS.drop(columns="maintainer_id"), ownership=ownership
    )

    assert sorted(evo.ask("Who owns the clean job?").df.iloc[:, 0]) == ["Uma Ott", "Vic Poe"]
    assert evo.ask("Who is the owner of audit?").reason == "No owner is recorded for audit."
    assert evo.ask("Who knows ingest?").text == "Ask Wen Qi. Owner: Wen Qi."


def test_who_knows_an_ambiguous_topic_can_be_settled(make_evo):
    repos = pd.DataFrame({"name": ["ingest", "site"], "owner": ["Ann Roe", "Bo Li"]})
    evo = make_evo(engineers=ENGINEERS, jobs=JOBS, repos=repos)
    options = evo.ask("Who knows ingest?").options

    answers = [evo.settle("Who knows ingest?", option).text for option in options]

    assert sorted(answers) == ["Ask Ann Roe. Owner: Ann Roe.", "Ask Uma Ott. Owner: Uma Ott."]
