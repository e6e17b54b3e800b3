"""Reads dbt's manifest.json and semantic_manifest.json, as far as they define anything. Nothing is run."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from secondsource.graphstore.dbt.files import manifest_files
from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text

_CURE = "Run `dbt parse`, and name the project's folder or its target/manifest.json."

_Item = TypeVar("_Item")
_Listed = Annotated[
    list[_Item], BeforeValidator(lambda given: list(given.values()) if isinstance(given, dict) else given)
]
"""One file lists what the other keys by id."""


class _Part(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


class Constraint(_Part):
    type: str = ""
    columns: list[str] = []
    to: str = ""
    to_columns: list[str] = []


class NodeColumn(_Part):
    name: str
    description: str = ""
    constraints: list[Constraint] = []


class GenericTest(_Part):
    name: str = ""
    arguments: dict[str, Any] = Field(default={}, validation_alias=AliasChoices("kwargs"))


class _Config(_Part):
    where: str = ""


class _Parents(_Part):
    nodes: list[str] = []


class Node(_Part):
    """A model, seed, snapshot, source or test."""

    unique_id: str
    resource_type: str
    name: str
    namespace: str = Field(default="", alias="schema")
    alias: str = Field(default="", validation_alias=AliasChoices("alias", "identifier"))
    relation_name: str = ""
    description: str = ""
    columns: _Listed[NodeColumn] = []
    constraints: list[Constraint] = []
    config: _Config = _Config()
    depends_on: _Parents = _Parents()
    test_metadata: GenericTest = GenericTest()
    attached_node: str = ""
    column_name: str = ""


class Element(_Part):
    """An entity or a dimension."""

    name: str
    type: str = ""
    expr: str = ""
    description: str = ""
    type_params: dict[str, Any] = {}


class Aggregation(_Part):
    agg: str
    agg_params: dict[str, Any] = {}
    agg_time_dimension: str = ""
    non_additive_dimension: dict[str, Any] = {}
    semantic_model: str = ""


class Measure(Aggregation):
    name: str
    label: str = ""
    expr: Annotated[str, BeforeValidator(str)] = ""
    description: str = ""


class Relation(_Part):
    alias: str
    schema_name: str = ""


class SemanticModel(_Part):
    name: str
    node_relation: Relation
    description: str = ""
    defaults: dict[str, str | None] = {}
    primary_entity: str = ""
    entities: list[Element] = []
    dimensions: list[Element] = []
    measures: list[Measure] = []


class _Where(_Part):
    where_sql_template: str


class Filter(_Part):
    where_filters: list[_Where] = []

    @model_validator(mode="before")
    @classmethod
    def _from_one(cls, given: Any) -> Any:
        """dbt 1.6 has a single condition. To read it as none would drop it."""
        return given if isinstance(given, dict) and "where_filters" in given else {"where_filters": [given]}


class _Filtered(_Part):
    name: str
    filter: Filter | None = None

    @property
    def templates(self) -> list[str]:
        return [each.where_sql_template for each in self.filter.where_filters] if self.filter else []


class Input(_Filtered):
    """A measure or a metric, as another metric uses it."""

    alias: str = ""
    offset_window: Any = None
    offset_to_grain: Any = None
    fill_nulls_with: float = 0


class _Parameters(_Part):
    measure: Input | None = None
    numerator: Input | None = None
    denominator: Input | None = None
    expr: Annotated[str, BeforeValidator(str)] = ""
    metrics: list[Input] = []
    metric_aggregation_params: Aggregation | None = None
    """Of a simple metric that is written without a measure."""
    fill_nulls_with: float = 0


class DbtMetric(_Filtered):
    label: str = ""
    description: str = ""
    type: str = ""
    type_params: _Parameters = _Parameters()


class _Metadata(_Part):
    adapter_type: str = ""


class Manifest(_Part):
    metadata: _Metadata = _Metadata()
    nodes: _Listed[Node] = []
    sources: _Listed[Node] = []
    semantic_models: _Listed[SemanticModel] = []
    metrics: _Listed[DbtMetric] = []


def read_manifest(place: str) -> Manifest:
    """Raises InputError if there is none, or it cannot be read."""
    files = manifest_files(place)
    if not files:
        raise InputError(f"There is no dbt manifest at {place}. {_CURE}")
    manifest = _read(files[0])
    if files[1:] and not manifest.semantic_models:
        semantic = _read(files[1])
        manifest.semantic_models = semantic.semantic_models
        manifest.metrics = semantic.metrics or manifest.metrics
    return manifest


def _read(path: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise InputError(f"{path} cannot be read as a dbt manifest ({cause}). {_CURE}") from None
    if manifest.model_fields_set.isdisjoint({"nodes", "semantic_models"}):
        raise InputError(f"{path} is no dbt manifest. {_CURE}")
    return manifest
