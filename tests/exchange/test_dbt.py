import pandas as pd
import pytest
import yaml

from evo_jupyter import Evo


def test_a_project_changes_the_answers(evo, project, value):
    assert evo.ask("What is the till total?").status == "unknown"
    report = evo.load(project)
    names = ["till total", "spend per buyer", "refunds", "average sticker value"]
    assert [value(name) for name in names] == [144, 72, 22, 37.5]
    assert value("total carriage charged") == 16
    assert dict(evo.ask("Takings by size").df.values) == {"big": 133, "small": 11}
    assert evo.ask("What are the takings of the Rose club?").df.iat[0, 0] == 11
    assert len(evo.ask("List the sales").df) == 4
    assert report.joins == ["sales.who = gardeners.badge"]
    (state,), (plot,) = evo.resolve("outcome"), evo.resolve("plot")
    assert state.description == "`paid`, or `void` once refunded."
    assert plot.mapping.private and plot.mapping.values == ()
    assert "takings gives a value" in [each.claim for each in evo.resolve("takings")[0].evidence]


def test_what_is_left_out_is_listed_with_the_reason(evo, project, reasons):
    report = evo.load(project)
    expected = {
        "the test not_null on sales.ticket": "no key and no join",
        "the metric takings_per_member": "combines totals of gardeners and sales",
        "the metric running_takings": "over time",
        "the table greenhouses": "No connected table",
        "the column sales.gone": "no such column",
        "the key state of sales": "repeat in your data",
    }
    assert reasons(report).keys() == expected.keys()
    for what, why in expected.items():
        assert why in reasons(report)[what] and what in str(report)


def test_it_is_one_version_that_lasts_and_can_be_rolled_back(
    evo, make_evo, database, project, value
):
    version = evo.load(project).version
    assert [each.id for each in evo.history() if each.author == "user"] == [version.id]
    history = evo.history()
    assert evo.load(project).version is None and evo.history() == history
    assert value("takings", make_evo(database)) == 144
    evo.rollback(version.parent)
    for question in ("What are the takings?", "What is the total carriage charged?"):
        assert evo.ask(question).status == "unknown"


def test_loading_again_follows_the_files_and_spares_the_users_own(evo, project, value, reasons):
    evo.define("refunds", "MIN(price)")
    assert "Yours was kept" in reasons(evo.load(project))["the definition of refunds"]
    evo.define("buyers", "MAX(price)")
    file = project / "models/semantics.yml"
    file.write_text(file.read_text().replace("'paid'", "'void'").replace("spend_per", "cost_per"))
    assert evo.load(project).removed == ["spend per buyer"]
    assert [value(name) for name in ("takings", "refunds", "buyers")] == [22, 10, 80]


def test_one_file_finds_the_doc_blocks_of_its_project(evo, project):
    (project / "models/docs.md").rename(project / "docs.md")
    evo.load(project / "models/schema.yml")
    assert "refunded" in evo.resolve("state")[0].description


def test_it_travels_in_an_attachment(evo, project, database, tmp_path, value):
    evo.load(project)
    reader = Evo(tmp_path / "reader")
    reader.connect(database)
    reader.use_attachment(evo.attachment().cell)
    for _ in ("borrowed", "adopted"):
        assert reader.ask("What are the takings of the Rose club?").df.iat[0, 0] == 11
        assert value("total carriage charged", reader) == 16
        reader.adopt()
    assert not reader.can_adopt()


CLUB, DAY = "{{ Dimension('gardener__club') }}", "{{ TimeDimension('metric_time', 'day') }}"
FILTERS = [
    (f"{CLUB} = 'Rose'", 30),
    (f"{CLUB} != 'Fern'", 30),
    (f"{CLUB} IS NULL", 120),
    (f"NOT ({CLUB} = 'Fern')", 30),
    (f"COALESCE({CLUB}, 'none') = 'none'", 120),
    (f"{CLUB} = 'Rose' OR {{{{ Dimension('sale__size') }}}} = 'big'", 150),
    ([f"{CLUB} = 'Rose' OR 1 = 2", "{{ Dimension('sale__outcome') }} = 'paid'"], 10),
    (f"{DAY} <= '2025-02-01'", 30),
    ("{{ TimeDimension('sale__sold_on', 'month') }} = '2025-02-01'", 60),
    ("{{ Entity('gardener') }} = 8", 40),
]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_filters_select_the_rows_that_dbts_left_joins_would(make_evo, evo, project, value, engine):
    if engine == "duckdb":
        with evo._toolbox() as box:
            frames = {t.name: box.execute_sql(f"SELECT * FROM {t.name}").frame for t in box.tables}
        frames["sales"]["sold_on"] = pd.to_datetime(frames["sales"]["sold_on"])
        evo = make_evo(**frames)
    metrics = [
        {"name": f"figure_{at}", "type": "simple", "type_params": {"measure": "price"}, "filter": f}
        for at, (f, _) in enumerate(FILTERS)
    ]
    (project / "more.yaml").write_text(yaml.safe_dump({"metrics": metrics}))
    evo.load(project)
    assert [value(f"figure {at}", evo) for at in range(len(FILTERS))] == [n for _, n in FILTERS]


NEWER = """
models:
  - name: sales
    semantic_model: {enabled: true}
    agg_time_dimension: sold_on
    columns:
      - {name: ticket, entity: {type: primary, name: sale}}
      - {name: state, dimension: categorical}
    metrics:
      - {name: takings, type: simple, agg: sum, expr: price,
         filter: "{{ Dimension('sale__state') }} = 'paid'"}
      - {name: wait, type: simple, agg: max, expr: "DATE_DIFF(DATE '2025-03-02', sold_on, DAY)"}
metrics:
  - {name: twice, type: derived, expr: t * 2, input_metrics: [{name: takings, alias: t}]}
"""


def test_the_layout_of_dbt_1_12_and_a_warehouses_dialect(evo, tmp_path, value):
    (tmp_path / "sales.yml").write_text(NEWER)
    assert evo.load("sales.yml").left_out == []
    assert [value(name) for name in ("takings", "twice", "wait")] == [130, 260, 30]


def test_a_source_does_not_describe_the_model_of_its_name(evo, project, reasons):
    raw = {"name": "sales", "columns": [{"name": "id"}, {"name": "price", "description": "Cents"}]}
    (project / "raw.yml").write_text(
        yaml.safe_dump({"sources": [{"name": "raw", "tables": [raw]}]})
    )
    assert "taken to be sales" in reasons(evo.load(project))["the table raw.sales"]
    assert evo.resolve("price")[0].description == ""


def test_in_a_large_catalog_a_loaded_name_leads_to_its_table(make_evo, make_sqlite, tmp_path):
    script = "CREATE TABLE t{0} (a{0} INT, b{0} INT); INSERT INTO t{0} VALUES (1, {0});"
    database = make_sqlite("".join(map(script.format, range(45))), "many.sqlite")
    words = [f"{a}{b}x" for a in ("zorb", "quil", "vump", "drax", "plen") for b in "aeiouybcd"]
    semantic_models = [
        {
            "name": f"t{n}",
            "model": f"t{n}",
            "measures": [{"name": word, "agg": "max", "expr": f"b{n}"}],
        }
        for n, word in enumerate(words)
    ]
    models = [{"name": "t7", "meta": {"synonyms": ["gizmos"]}}]
    (tmp_path / "a.yml").write_text(
        yaml.dump({"semantic_models": semantic_models, "models": models})
    )
    assert len(make_evo(database).load("a.yml").definitions) == 45
    later = make_evo(database)
    assert later.ask(f"What is the {words[44]}?").df.iat[0, 0] == 44
    assert later.ask("How many gizmos are there?").df.iat[0, 0] == 1
    assert later._ontology.entity_of("t20") is None


def test_a_column_marked_private_takes_earlier_definitions_with_it(evo, project):
    evo.define("lane", "UPPER(plot)")
    assert "MARKER LANE" in evo.resolve("lane")[0].mapping.values
    evo.load(project)
    mapping = evo.resolve("lane")[0].mapping
    assert mapping.private and mapping.values == ()
