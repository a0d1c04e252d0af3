"""What the user is told about an attachment."""

from collections.abc import Mapping, Sequence

from evo_jupyter.sharing.contents import Contents
from kernel_tools.ontology.records import Supersession
from kernel_tools.words import plural


def inventory(contents: Contents) -> str:
    supersessions = sum(isinstance(each, Supersession) for each in contents.statements)
    counts = {
        "definition": len(contents.definitions),
        "documented table": len(contents.documentation),
        "supersession": supersessions,
        "rule": len(contents.statements) - supersessions,
        "key entry": len(contents.key),
        "saved query": len(contents.queries),
        "schema type": len(contents.schema_layer),
        "tool text": len(contents.tool_layer),
        "evolved patch": len(contents.patches),
    }
    is_about = contents.tables and any(counts.values())
    return counted(counts) + (f" about {', '.join(contents.tables)}" if is_about else "")


def counted(counts: Mapping[str, int]) -> str:
    parts = (f"{n:,} {noun if n == 1 else plural(noun)}" for noun, n in counts.items() if n)
    return ", ".join(parts) or "nothing"


def listed(title: str, lines: Sequence[str]) -> list[str]:
    return [f"{title}:", *(f"  {line}" for line in lines)] if lines else []
