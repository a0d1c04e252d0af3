"""Reads a stranger's YAML or JSON within bounds, and gives its parts their shapes."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import from_json

from kernel_tools.errors import SourceError
from kernel_tools.ontology.exchange.model import ExchangeError, Model
from kernel_tools.sources.reading.packing import as_text

MAX_FILE_BYTES = 10_000_000
MAX_VALUES = 1_000_000
MAX_DEPTH = 60
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class Shape(BaseModel):
    """A field left empty is a field left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )


Shaped = TypeVar("Shaped", bound=Shape)
Texts = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class _TextLoader(yaml.CSafeLoader):
    """A column called `no`, `on` or `007` keeps its name."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0] in _KEPT_TAGS]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ExchangeError(f"{path} is too large: the limit is {MAX_FILE_BYTES // 10**6} MB.")
        if not path.is_file():
            raise ExchangeError(f"{path} is not a file.")
        return unicodedata.normalize("NFC", as_text(path.read_bytes(), [])).removeprefix("\ufeff")
    except OSError as error:
        raise ExchangeError(f"Cannot read {path}: {error.strerror}.") from error
    except (SourceError, UnicodeError) as error:
        raise ExchangeError(f"{path} is not text.") from error


def parsed(text: str, path: Path) -> object:
    if path.suffix.lower() == ".json":
        try:
            return from_json(text, allow_inf_nan=False)
        except ValueError as error:
            raise ExchangeError(f"{path} is not JSON: {error}. Nothing was changed.") from error
    try:
        _refuse_unbounded(text, path)
        loader = _TextLoader(text)
        root = loader.get_single_node()
        _refuse_repeated_keys(root)
        return root and loader.construct_document(root)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        # The error's own text would quote the line, which may hold a password.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f", line {mark.line + 1}" if mark else ""
        if mark and any(line[:1] == "\t" for line in text.split("\n")[mark.line : mark.line + 1]):
            problem = "it is indented with a tab, where YAML takes spaces"
        raise ExchangeError(
            f"{path}{where} is not valid YAML: {problem or 'it holds a value that cannot be read'}."
            " Nothing was changed."
        ) from error


def shaped(shape: type[Shaped], items: object, noun: str, model: Model) -> Iterator[Shaped]:
    """The items of a list that have this shape. The others are left out."""
    if not isinstance(items, list | None):
        model.leave_out(f"every {noun}", "They must be given as a list.")
        return
    for place, item in enumerate(items or (), 1):
        try:
            yield shape.model_validate(item)
        except ValidationError as error:
            name = item.get("name", item.get("id")) if isinstance(item, dict) else None
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "It"
            what = f"the {noun} {name}" if isinstance(name, str) else f"{noun} number {place}"
            model.leave_out(what, f"{field} is not as the format has it: {first['msg']}.")


def _refuse_repeated_keys(node: yaml.Node | None) -> None:
    """Of a key that stands twice, the first would be lost without a word."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen and name != "<<":
                problem = f"{name[:60]} stands twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
            _refuse_repeated_keys(value)


def _refuse_unbounded(text: str, path: Path) -> None:
    """Aliases can make a few lines stand for a billion values, so each counts for its anchor."""
    values = characters = 0
    sizes: dict[str, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(text, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            sizes[anchor or ""] = (values - values_before, characters - characters_before)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor or ""] = (1, len(event.value))
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor never ends.
            is_endless = any(anchor == event.anchor for anchor, *_ in opened)
            more, longer = (MAX_VALUES, 0) if is_endless else sizes.get(event.anchor or "", (1, 0))
            values, characters = values + more, characters + longer
        if values > MAX_VALUES or characters > MAX_FILE_BYTES or len(opened) > MAX_DEPTH:
            raise ExchangeError(
                f"{path} is too large once its aliases are spelled out: the limits are "
                f"{MAX_VALUES:,} values and {MAX_DEPTH} levels. Nothing was changed."
            )
