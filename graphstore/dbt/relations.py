"""Which of a store's tables are a dbt project's, and what the project says of them and their joins."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from secondsource.graphstore.dbt.manifest import Element, Manifest, Node, SemanticModel
from secondsource.graphstore.tables.schema import Column, Join, Schema, Table

_Address = tuple[str, str]
"""A schema and a table in it, in lower case."""
_LIKELIEST_FIRST = ("model", "snapshot", "seed", "source")
_ONE_ROW_EACH = ("primary", "unique")


class Relations:
    def __init__(self, manifest: Manifest, schema: Schema) -> None:
        self._manifest, self._schema = manifest, schema
        every = (*manifest.nodes, *manifest.sources)
        self._nodes = {each.unique_id: each for each in every if each.resource_type in _LIKELIEST_FIRST}
        ranks = {_of_model(each): 0 for each in manifest.semantic_models}
        for node in self._nodes.values():
            ranks.setdefault(_of_node(node), 1 + _LIKELIEST_FIRST.index(node.resource_type))
        self._tables = _paired(ranks, schema)

    def __bool__(self) -> bool:
        return bool(self._tables)

    def table_of(self, model: SemanticModel) -> Table | None:
        return self._tables.get(_of_model(model))

    def owners_of(self, entity: str) -> list[tuple[SemanticModel, Element]]:
        """The semantic models that have one row for each of these."""
        return [
            (model, each)
            for model in self._manifest.semantic_models
            for each in model.entities
            if each.name == entity and each.type in _ONE_ROW_EACH
        ]

    def described(self) -> tuple[Table, ...]:
        """The store's tables. dbt's description of a thing takes the place of the database's comment."""
        said: dict[str, str] = {}
        for model in self._manifest.semantic_models:
            elements = [
                (each.expr or each.name, each.description) for each in (*model.entities, *model.dimensions)
            ]
            said |= _by_name(self.table_of(model), model.description, elements)
        for node in self._nodes.values():
            columns = [(each.name, each.description) for each in node.columns]
            said |= _by_name(self._tables.get(_of_node(node)), node.description, columns)
        return tuple(
            replace(
                table,
                caption=said.get(table.name, table.caption),
                columns=tuple(
                    replace(each, comment=said.get(each.ref, each.comment)) for each in table.columns
                ),
            )
            for table in self._schema.tables
        )

    def joins(self) -> list[Join]:
        """One for each column: by its entity, or else its constraint or its test. None is proven yet."""
        found = filter(None, (*self._tested(), *self._constrained(), *self._by_entity()))
        return list({(each.table, each.column): each for each in found}.values())

    def _by_entity(self) -> Iterator[Join | None]:
        for model in self._manifest.semantic_models:
            for entity in (each for each in model.entities if each.type == "foreign"):
                offered = [
                    join
                    for owner, key in self.owners_of(entity.name)
                    if (join := _join(self.table_of(model), _expr(entity), self.table_of(owner), _expr(key)))
                ]
                # A column points at one table. Of several, the store's own choice stands.
                yield from offered if len(offered) == 1 else (e for e in offered if e in self._schema.joins)

    def _tested(self) -> Iterator[Join | None]:
        for test in self._manifest.nodes:
            # With a `where`, only some of the rows point there.
            if test.test_metadata.name != "relationships" or test.config.where:
                continue
            arguments = test.test_metadata.arguments
            parents = [self._nodes[each] for each in test.depends_on.nodes if each in self._nodes]
            target = _called(str(arguments.get("to")), parents)
            own = self._nodes.get(test.attached_node) or next((e for e in parents if e is not target), target)
            yield self._between(own, test.column_name, target, str(arguments.get("field")))

    def _constrained(self) -> Iterator[Join | None]:
        nodes = list(self._nodes.values())
        for node in nodes:
            of_columns = [([column.name], each) for column in node.columns for each in column.constraints]
            for columns, each in (*of_columns, *((each.columns, each) for each in node.constraints)):
                if each.type == "foreign_key" and len(columns) == len(each.to_columns) == 1:
                    yield self._between(node, columns[0], _called(each.to, nodes), each.to_columns[0])

    def _between(self, node: Node | None, header: str, target: Node | None, key: str) -> Join | None:
        if node is None or target is None:
            return None
        return _join(self._tables.get(_of_node(node)), header, self._tables.get(_of_node(target)), key)


def column_of(table: Table, header: str) -> Column | None:
    """The stored column that dbt calls so."""
    wanted = header.strip().strip('"`')
    found = [each for each in table.columns if not each.derived and each.header.lower() == wanted.lower()]
    return next((each for each in found if each.header == wanted or len(found) == 1), None)


def _expr(element: Element) -> str:
    return element.expr or element.name


def _of_node(node: Node) -> _Address:
    return node.namespace.lower(), (node.alias or node.name).lower()


def _of_model(model: SemanticModel) -> _Address:
    return model.node_relation.schema_name.lower(), model.node_relation.alias.lower()


def _paired(ranks: dict[_Address, int], schema: Schema) -> dict[_Address, Table]:
    """By schema and name. Failing that by name alone, as for an export or another target's manifest."""
    tables, left = defaultdict(list), defaultdict(list)
    for table in schema.tables:
        tables[table.title.lower().removeprefix(f"{table.namespace.lower()}.")].append(table)
    found = {}
    for namespace, name in sorted(ranks, key=ranks.__getitem__):
        if exact := next((each for each in tables[name] if each.namespace.lower() == namespace), None):
            found[namespace, name] = exact
            tables[name].remove(exact)
        else:
            left[name].append((namespace, name))
    for name, (first, *others) in left.items():
        if len(tables[name]) == 1 and all(ranks[first] < ranks[each] for each in others):
            found[first] = tables[name][0]
    return found


def _by_name(table: Table | None, description: str, columns: list[tuple[str, str]]) -> dict[str, str]:
    """The descriptions that are filled in, by the table's name and its columns' refs."""
    if table is None:
        return {}
    found = {column.ref: said for header, said in columns if (column := column_of(table, header))}
    return {name: said for name, said in (found | {table.name: description}).items() if said.strip()}


def _called(call: str, nodes: list[Node]) -> Node | None:
    """The one node that ref('name') or source('source', 'name') means, or whose relation is written out."""
    name = re.findall(r"""[(,]\s*['"]([^'"]+)['"]""", call)[-1:]
    is_a_source = "source(" in call
    found = [
        each
        for each in nodes
        if (call and each.relation_name == call)
        or ([each.name] == name and (each.resource_type == "source") == is_a_source)
    ]
    return found[0] if len(found) == 1 else None


def _join(table: Table | None, header: str, target: Table | None, key: str) -> Join | None:
    ours, theirs = table and column_of(table, header), target and column_of(target, key)
    return Join(ours.table, ours.name, theirs.table, theirs.name) if ours and theirs else None
