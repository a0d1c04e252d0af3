"""How the ids of records are made from those that they belong to."""

ROW = "/row/"
"""Between the id of an entity and the key of one of its rows."""


def entity_id(binding: str) -> str:
    return f"{binding}/entity"


def column_id(binding: str, column: str) -> str:
    return f"{binding}/column/{column}"


def mapping_id(term: str) -> str:
    return f"{term}/mapping"
