"""How far a built-in tool may be changed, by evolution or by an attachment."""

from kernel_tools.ontology.tool_layer import BUILT_IN_TOOLS, ToolSpec

_MAX_GROWTH = 4
"""Limits also bound what a model sees of the data, so none may grow without end."""
_MIN_CEILING = 8


def fault_of_tuning(spec: ToolSpec) -> str | None:
    built_in = next((tool for tool in BUILT_IN_TOOLS if tool.name == spec.name), None)
    if built_in is None:
        return f"There is no tool {spec.name}."
    for name, value in spec.limits.items():
        if name not in built_in.limits:
            return f"{spec.name} has no limit {name}."
        most = max(built_in.limits[name] * _MAX_GROWTH, _MIN_CEILING)
        if not 0 < value <= most:
            return f"Its limit of {name} must be from 1 to {most:,}."
    return None
