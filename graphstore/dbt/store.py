"""Any store, with a dbt project's descriptions, joins and metrics in its schema."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from secondsource.graphstore.dbt.files import manifest_files
from secondsource.graphstore.dbt.manifest import Manifest, read_manifest
from secondsource.graphstore.dbt.metrics import Metrics
from secondsource.graphstore.dbt.relations import Relations, column_of
from secondsource.graphstore.tables.profiling.inference import join_problem
from secondsource.graphstore.tables.profiling.measuring import Ask
from secondsource.graphstore.tables.schema import Join, Schema
from secondsource.graphstore.tables.store import Cell, Rows, Store
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.errors import StoreError
from secondsource.schemas.settings import TableSettings

_UNUSED = "The dbt project is not used for these tables, since it has none of them."


def with_project(stores: Sequence[Store], settings: TableSettings) -> list[Store]:
    """The stores with the project that the settings name. Raises InputError if it cannot be read."""
    assert settings.dbt
    project = Project(settings.dbt)
    return [
        (WideDbtStore(each, project) if isinstance(each, WideStore) else DbtStore(each, project, settings))
        for each in stores
    ]


class Project:
    """A manifest, which is read again when dbt has rewritten it."""

    def __init__(self, place: str) -> None:
        self.place = place
        self._stamps = self._stamps_now()
        self._manifest = read_manifest(place)

    def current(self) -> Manifest:
        if (stamps := self._stamps_now()) != self._stamps:
            self._manifest, self._stamps = read_manifest(self.place), stamps
        return self._manifest

    def _stamps_now(self) -> list[tuple[int, int]]:
        found = (each.stat() for each in manifest_files(self.place))
        return [(each.st_ctime_ns, each.st_size) for each in found]


class DbtStore:
    """The store beneath it stays its opener's to close."""

    def __init__(self, store: Store, project: Project, settings: TableSettings) -> None:
        self._store, self._overlay = store, _Overlay(project, settings, is_whole=True)

    @property
    def name(self) -> str:
        return self._store.name

    @property
    def schema(self) -> Schema:
        return self._overlay.over(self._store.schema, self.rows)

    def refresh(self) -> bool:
        return self._overlay.refresh() | self._store.refresh()

    def rows(self, sql: str) -> Rows:
        return self._store.rows(sql)

    def untrusted_results(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        return self._store.untrusted_results(queries)

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        return self._store.cells(phrases)

    def close(self) -> None:
        """It holds nothing open."""


class WideDbtStore(WideStore):
    """The tables of the semantic models are always open, as are those of the user's own definitions."""

    def __init__(self, store: WideStore, project: Project) -> None:
        super().__init__(store.listed, store.settings)
        self._overlay = _Overlay(project, store.settings, is_whole=False)

    @property
    def schema(self) -> Schema:
        return self._overlay.over(super().schema, self.rows)

    def refresh(self) -> bool:
        self._overlay.refresh()
        super().refresh()
        wanted = {each.node_relation.alias.lower() for each in self._overlay.manifest.semantic_models}
        outlines = self.catalog.outlines.items()
        self.open(name for name, each in outlines if each.title.lower().rpartition(".")[2] in wanted)
        return True


class _Overlay:
    """Adds the project's definitions to a schema. `is_whole` says that it has all of its store's tables."""

    def __init__(self, project: Project, settings: TableSettings, is_whole: bool) -> None:
        self._project, self._settings, self._is_whole = project, settings, is_whole
        self.manifest = project.current()
        self._made: tuple[Schema, Schema] | None = None
        """The last schema that it was given, and that with the definitions."""

    def over(self, own: Schema, ask: Ask) -> Schema:
        if self._made is None or self._made[0] is not own:
            self._made = own, self._defined(own, ask)
        return self._made[1]

    def refresh(self) -> bool:
        """Catches up with the manifest, and says whether it has changed."""
        if is_rewritten := (manifest := self._project.current()) is not self.manifest:
            self.manifest, self._made = manifest, None
        return is_rewritten

    def _defined(self, own: Schema, ask: Ask) -> Schema:
        if not (relations := Relations(self.manifest, own)):
            return replace(own, warnings=(*own.warnings, *[_UNUSED] * self._is_whole))
        joins, warnings = {(each.table, each.column): each for each in own.joins}, list(own.warnings)
        for join in relations.joins():
            if join in own.joins or self._is_the_users(join, own):
                continue
            if problem := join_problem(join, own.by_name, ask):
                ends = f"{join.table}.{join.column} to {join.target}.{join.target_column}"
                warnings.append(f"dbt's join of {ends} is not used, since {problem.partition('. ')[0]}.")
            else:
                joins[join.table, join.column] = join
        schema = replace(own, tables=relations.described(), joins=(*joins.values(),), warnings=(*warnings,))
        return replace(schema, metrics=tuple(Metrics(self.manifest, relations, schema)))

    def _is_the_users(self, join: Join, schema: Schema) -> bool:
        """Whether `tables.joins` says where its column points."""
        table = schema.by_name[join.table]
        for title, _, header in (each.lower().rpartition(".") for each in self._settings.joins):
            column = column_of(table, header)
            if title in (table.name, table.title.lower()) and join.column == (
                column.name if column else header
            ):
                return True
        return False
