"""What a query costs, worked out from its text as GitHub does, before anything is read.

Every page is assumed full. Points: how often each connection would run, summed, over 100. Nodes:
page sizes multiplied down each path, summed.
"""

from dataclasses import dataclass, field
from sys import intern
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLNamedType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    get_named_type,
    value_from_ast_untyped,
)

from sandbox.github.model import Json

LARGEST_PAGE = 100
MOST_NODES = 500_000
RUNS_PER_POINT = 100


class OverLimitError(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass
class Cost:
    schema: GraphQLSchema
    variables: Json
    fragments: dict[str, FragmentDefinitionNode] = field(default_factory=dict)
    runs: int = 0
    nodes: int = 0
    selected: set[str] = field(default_factory=set)

    @property
    def points(self) -> int:
        return max(1, int(self.runs / RUNS_PER_POINT + 0.5))

    def add(self, selections: SelectionSetNode, parent: GraphQLNamedType, times: int) -> None:
        for node in filter(self._included, selections.selections):
            if isinstance(node, FieldNode):
                self._add_field(node, parent, times)
            elif isinstance(node, FragmentSpreadNode):
                self._add_fragment(self.fragments[node.name.value], parent, times)
            elif isinstance(node, InlineFragmentNode):
                self._add_fragment(node, parent, times)

    def _add_fragment(
        self, node: FragmentDefinitionNode | InlineFragmentNode, on: GraphQLNamedType, times: int
    ) -> None:
        if node.type_condition:
            on = self.schema.type_map[node.type_condition.name.value]
        self.add(node.selection_set, on, times)

    def _add_field(self, node: FieldNode, parent: GraphQLNamedType, times: int) -> None:
        self.selected.add(intern(f"{parent.name}.{node.name.value}"))
        definition = getattr(parent, "fields", {}).get(node.name.value)
        if definition is None or node.selection_set is None:
            return
        kind, arguments = get_named_type(definition.type), self._arguments(node)
        if kind.name.endswith("Connection"):
            self.runs += times
            times *= _page_size(node, arguments)
            self.nodes += times
        elif isinstance(ids := arguments.get("ids"), list):
            if len(ids) > LARGEST_PAGE:
                message = f"You may not provide more than 100 node ids; you provided {len(ids)}."
                raise OverLimitError("ARGUMENT_LIMIT", message)
            times *= len(ids)
            self.nodes += times
        self.add(node.selection_set, kind, times)

    def _arguments(self, node: Any) -> Json:
        given = node.arguments or ()
        return {a.name.value: value_from_ast_untyped(a.value, self.variables) for a in given}

    def _included(self, node: SelectionNode) -> bool:
        conditions = {d.name.value: self._arguments(d).get("if") for d in node.directives or ()}
        return conditions.get("skip") is not True and conditions.get("include") is not False


def _page_size(node: FieldNode, arguments: Json) -> int:
    name = node.name.value
    size = next((n for n in map(arguments.get, ("first", "last")) if isinstance(n, int)), None)
    if size is None:
        assert node.selection_set
        picked = node.selection_set.selections
        if all(isinstance(n, FieldNode) and n.name.value == "totalCount" for n in picked):
            return 0
        message = f"You must provide a `first` or `last` value to properly paginate `{name}`."
        raise OverLimitError("MISSING_PAGINATION_BOUNDARIES", message)
    if not 1 <= size <= LARGEST_PAGE:
        message = f"Requesting {size} records on `{name}` is outside the limit of 1 to 100."
        raise OverLimitError("EXCESSIVE_PAGINATION", message)
    return size


def measure(
    schema: GraphQLSchema, document: DocumentNode, operation: OperationDefinitionNode, sent: Json
) -> Cost:
    defaults = {
        each.variable.name.value: value_from_ast_untyped(each.default_value)
        for each in operation.variable_definitions or ()
        if each.default_value
    }
    fragments = {
        each.name.value: each
        for each in document.definitions
        if isinstance(each, FragmentDefinitionNode)
    }
    cost = Cost(schema, defaults | sent, fragments)
    root = schema.get_root_type(operation.operation)
    assert root
    cost.add(operation.selection_set, root, 1)
    if cost.nodes > MOST_NODES:
        raise OverLimitError(
            "MAX_NODE_LIMIT_EXCEEDED",
            f"This query requests up to {cost.nodes:,} possible nodes which exceeds the maximum "
            f"limit of {MOST_NODES:,}.",
        )
    return cost
