import json
from pathlib import Path

import pytest
import yaml

from evo_jupyter import Evo, EvoError


def sql(name, expression, dialect="ANSI_SQL", **rest):
    written = {"dialects": [{"dialect": dialect, "expression": expression}]}
    return {"name": name, "expression": written, **rest}


MODEL = {
    "name": "nursery",
    "datasets": [
        {
            "name": "purchases",
            "source": "warehouse.public.SALES",
            "primary_key": ["ticket"],
            "fields": [
                sql("buyer", "who"),
                sql("price", "price * 100"),
                sql("net", "price - dlv", ai_context={"synonyms": ["keep"]}),
            ],
        },
        {"name": "people", "source": "gardeners", "fields": [sql("society", "club")]},
        {"name": "recent", "source": "SELECT * FROM sales"},
    ],
    "relationships": [
        {"from": "purchases", "to": "people", "from_columns": ["buyer"], "to_columns": ["badge"]}
    ],
    "metrics": [
        sql("cents", "SUM(purchases.price)"),
        sql("rose_net", "SUM(IFF(people.society = 'Rose', purchases.net, 0))"),
        sql("mean_cents", "cents / COUNT(purchases.*)"),
        sql("longest", "MAX(DATEDIFF(day, purchases.sold_on, DATE '2025-03-02'))"),
        sql("per_badge", "SUM(purchases.price) / SUM(people.badge)"),
        sql("cents_by_state", "SUM(purchases.price)"),
        sql("cube", "[Measures].[Sales]", "MDX"),
    ],
}


@pytest.fixture
def other(tmp_path, database):
    reader = Evo(tmp_path / "other")
    reader.connect(database)
    yield reader
    reader.close()


def test_fields_relationships_and_metrics(evo, value, reasons):
    Path("model.json").write_text(json.dumps({"semantic_model": [MODEL]}, indent="\t"))
    left_out = reasons(evo.load("model.json"))
    names = ["cents", "rose net", "mean cents", "longest", "highest keep"]
    assert [value(name) for name in names] == [15000, 27, 3750, 30, 71]
    assert evo.ask("How many purchases are in the Rose society?").df.iat[0, 0] == 2
    assert dict(evo.ask("Cents by state").df.values) == {"paid": 13000, "void": 2000}
    assert [what.split()[-1] for what in left_out] == [
        "per_badge",
        "cube",
        "recent",
        "cents_by_state",
    ]


@pytest.mark.parametrize("name", ["shop.yaml", "shop.json"])
def test_an_export_loads_as_it_was(evo, other, project, value, name):
    evo.load(project)
    evo.define("Rosé's share %", "COUNT(*) FILTER (WHERE gardeners.club = 'Rose') / 2", "sales")
    evo.define("dear", "price > 30", aliases=["costly"])
    evo.teach("What is the lucky takings?", "SELECT MIN(price) FROM sales")
    evo.export(name)
    evo.export(name)
    assert other.load(name).left_out == []
    assert value("lucky takings", other) == 10
    assert other.resolve("plot")[0].mapping.private
    other.adopt()
    other.export(f"again-{name}")
    assert Path(f"again-{name}").read_text() == Path(name).read_text()
    assert other.attachment().contents.definitions == evo.attachment().contents.definitions


def test_what_another_tool_reads_and_edits(evo, other, value):
    evo.define("takings", "SUM(price) FILTER (WHERE state = 'paid')", aliases=["income"])
    evo.export("shop.yml")
    document = yaml.safe_load(Path("shop.yml").read_text())
    (model,) = document["semantic_model"]
    assert (document["version"], [*model]) == ("0.2.0.dev0", ["name", "datasets", "metrics"])
    (metric,) = model["metrics"]
    (written,) = metric["expression"]["dialects"]
    assert written["expression"] == "SUM(IFF(sales.state = 'paid', sales.price, NULL))"
    assert metric["ai_context"] == {"synonyms": ["income"]} and "Marker" not in str(document)
    written["expression"] = written["expression"].replace("paid", "void")
    Path("shop.yml").write_text(yaml.safe_dump(document))
    other.load("shop.yml")
    assert value("income", other) == 20


def test_a_model_that_somebody_wrote_is_not_overwritten(evo):
    Path("model.yaml").write_text(text := yaml.safe_dump({"semantic_model": [MODEL]}))
    with pytest.raises(EvoError, match="left as it is"):
        evo.export("model.yaml")
    assert Path("model.yaml").read_text() == text


def test_every_loaded_key_is_exported(evo):
    dataset = {"name": "sales", "source": "sales", "unique_keys": [["ticket"], ["who", "price"]]}
    Path("in.yml").write_text(yaml.dump({"semantic_model": [{"name": "a", "datasets": [dataset]}]}))
    evo.load("in.yml")
    evo.export("out.yml")
    sales = yaml.safe_load(Path("out.yml").read_text())["semantic_model"][0]["datasets"][1]
    assert (sales["primary_key"], sales["unique_keys"]) == (["ticket"], [["who", "price"]])


def test_a_superseded_definition_is_still_superseded_after_a_round_trip(evo, other):
    evo.define("gross", "SUM(price)", "sales")
    evo.define("net", "SUM(price) * 0.8", "sales")
    evo.supersede("gross", "net")
    evo.export("shop.yaml")
    other.load("shop.yaml")
    assert other.adopt().conflicts == []
    assert [each.by for each in other.ask("What is the gross?").superseded] == ["net"]
