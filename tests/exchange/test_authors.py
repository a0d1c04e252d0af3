import json


def term(key, kind, *aliases):
    return {"id": key, "type": kind, "name": key, "definition": f"The {key}.", "aliases": aliases}


def mapping(key, table, column, condition=""):
    return {"term_id": key, "table": table, "column": column, "semantic_filter": condition}


def relation(source, kind, target, condition):
    ends = {"source": source, "target": target}
    return {"relation_type": kind, "connection_condition": condition, **ends}


WORKSPACE = {
    "terms": [
        term("grower", "entity", "planter"),
        term("postage", "metric"),
        term("landed", "metric"),
        term("settled", "concept"),
        term("age", "metric"),
        term("money", "metric"),
    ],
    "mappings": [
        mapping("grower", "gardeners", "badge"),
        mapping("postage", "sales", "dlv"),
        mapping("landed", "sales", "price"),
        mapping("settled", "sales", "state", "sales.state = 'paid'"),
        mapping("age", "sales", "sold_on"),
        mapping("money", "sales", "price"),
        mapping("money", "sales", "dlv"),
    ],
    "relations": [
        relation("sale", "association", "grower", "sales.who references gardeners.badge"),
        relation("postage", "derivation", "landed", "landed = price + dlv"),
        relation("sale", "derivation", "age", "age = today less the day of sale"),
    ],
    "constraints": [{"id": "units", "target": "postage", "description": "It is in euros."}],
}


def test_the_active_version_is_read_and_prose_is_left_out(evo, tmp_path, value, reasons):
    (folder := tmp_path / "theirs/versions/ontology_v2").mkdir(parents=True)
    (tmp_path / "theirs/active.json").write_text('{"active_version": "ontology_v2"}')
    for name, records in WORKSPACE.items():
        (folder / f"{name}.json").write_text(json.dumps(records))
    report = evo.load("theirs")
    assert [value(name) for name in ("total postage", "highest landed")] == [16, 89]
    assert evo.ask("How many settled sales did planters in the Rose club make?").df.iat[0, 0] == 1
    assert evo.resolve("postage")[0].description == "The postage. It is in euros. The money."
    assert evo.ask("What is the average age?").status == "unknown"
    assert [*reasons(report)] == [
        "the constraint units",
        "the term age",
        "the names of money in sales",
    ]
