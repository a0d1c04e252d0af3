"""The parts of dbt's YAML that are read, in the layouts before and since dbt 1.12."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from kernel_tools.ontology.exchange.files import Shape, Texts


def _short_for(field: str) -> BeforeValidator:
    return BeforeValidator(lambda given: given if isinstance(given, dict) else {field: given})


class Config(Shape):
    enabled: bool | str = Field(True, union_mode="left_to_right")
    alias: str = ""
    meta: dict[str, Any] = Field(default_factory=dict)
    tags: Texts = Field(default_factory=list)


class Named(Shape):
    name: str
    description: str = ""
    label: str = ""
    meta: dict[str, Any] = Field(default_factory=dict)
    tags: Texts = Field(default_factory=list)
    config: Config = Config()


class Tested(Named):
    tests: list[Any] = Field(default_factory=list)
    data_tests: list[Any] = Field(default_factory=list)
    constraints: list[dict[str, Any]] = Field(default_factory=list)


class Entity(Named):
    name: str = ""
    type: str
    expr: str = ""


class Grain(Shape):
    time_granularity: str = ""


class Dimension(Named):
    name: str = ""
    type: str = "categorical"
    expr: str = ""
    granularity: str = ""
    type_params: Grain = Grain()


class Percentile(Shape):
    percentile: float | None = None
    use_discrete_percentile: bool = False


class Measure(Named):
    agg: str = ""
    expr: str = ""
    agg_params: Percentile = Percentile()
    percentile: float | None = None
    percentile_type: str = ""
    agg_time_dimension: str = ""
    non_additive_dimension: Any = None


class Input(Shape):
    """A metric's use of a measure, or of another metric."""

    name: str
    alias: str = ""
    filter: Texts = Field(default_factory=list)
    fill_nulls_with: float | None = None
    offset_window: Any = None
    offset_to_grain: Any = None


Used = Annotated[Input, _short_for("name")]


class Parameters(Shape):
    measure: Used | None = None
    numerator: Used | None = None
    denominator: Used | None = None
    expr: str = ""
    metrics: list[Used] = Field(
        default_factory=list, validation_alias=AliasChoices("metrics", "input_metrics")
    )


class Metric(Measure, Parameters):
    """The newer layout has no measures, and puts a metric's parameters beside its name."""

    type: str = ""
    filter: Texts = Field(default_factory=list)
    fill_nulls_with: float | None = None
    type_params: Parameters | None = None


class Defaults(Shape):
    agg_time_dimension: str = ""


class Semantics(Shape):
    entities: list[Entity] = Field(default_factory=list)
    dimensions: list[Dimension] = Field(default_factory=list)


class SemanticModel(Named, Semantics):
    model: str
    defaults: Defaults = Defaults()
    primary_entity: str = ""
    measures: list[Measure] = Field(default_factory=list)


class Column(Tested):
    entity: Annotated[Entity, _short_for("type")] | None = None
    dimension: Annotated[Dimension, _short_for("type")] | None = None
    granularity: str = ""


class Switch(Shape):
    enabled: bool = True
    name: str = ""


class Relation(Tested):
    """A model, a seed, a snapshot or the table of a source."""

    identifier: str = ""
    columns: list[Column] = Field(default_factory=list)
    semantic_model: Annotated[Switch, _short_for("enabled")] | None = None
    agg_time_dimension: str = ""
    primary_entity: str = ""
    derived_semantics: Semantics = Semantics()
    metrics: Any = None


class Source(Named):
    stored_in: str = Field("", alias="schema")
    tables: Any = None
