"""The parts of an Ossie file that are read."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kernel_tools.ontology.exchange.files import Shape, Texts
from kernel_tools.ontology.exchange.ossie_writing import VENDOR


class Context(Shape):
    instructions: str = ""
    synonyms: Texts = Field(default_factory=list)
    examples: list[Any] = Field(default_factory=list)


class Extension(Shape):
    vendor_name: str
    data: Any = ""


class Part(Shape):
    name: str
    description: str = ""
    ai_context: Annotated[
        Context, BeforeValidator(lambda c: {"instructions": c} if isinstance(c, str) else c)
    ] = Context()
    custom_extensions: list[Extension] = Field(default_factory=list)

    @property
    def ours(self) -> str:
        return next((str(e.data) for e in self.custom_extensions if e.vendor_name == VENDOR), "")


class Written(Shape):
    dialect: str
    expression: str


class Expression(Shape):
    dialects: list[Written]


class Computed(Part):
    """A field or a metric."""

    expression: Expression


class Dataset(Part):
    source: str
    primary_key: Texts = Field(default_factory=list)
    unique_keys: list[Texts] = Field(default_factory=list)
    fields: Any = None


class Relationship(Part):
    name: str = ""
    many: str = Field(alias="from")
    to: str
    from_columns: Texts
    to_columns: Texts


class SemanticModel(Part):
    datasets: Any = None
    relationships: Any = None
    metrics: Any = None
