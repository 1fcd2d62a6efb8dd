"""The definitions of an organisation's custom properties. GitHub knows each by its name alone."""

from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.state import Scope, State

MULTI_SELECT = "multi_select"
SELECTS = ("single_select", MULTI_SELECT)
ORG_ACTORS, REPO_ACTORS_TOO = "org_actors", "org_and_repo_actors"

# A list is for a `multi_select`. An empty text or list stands for no value.
PropertyValue = str | tuple[str, ...]


def items(value: PropertyValue | None) -> tuple[str, ...]:
    """A value in the form in which it is compared: a sorted set."""
    return tuple(sorted({value} if isinstance(value, str) else set(value))) if value else ()


class Definition(State, frozen=True):
    property_name: str
    value_type: str
    required: bool = False
    default_value: PropertyValue | None = None
    description: str | None = None
    allowed_values: tuple[str, ...] | None = None
    values_editable_by: str | None = None
    # `None` on a host that lacks it.
    require_explicit_values: bool | None = None
    source_type: str = "organization"

    @property
    def inherited(self) -> bool:
        """Whether it is the enterprise's, which the organisation can use and not change."""
        return self.source_type != "organization"

    @property
    def editors(self) -> str:
        return self.values_editable_by or ORG_ACTORS

    def inherits(self, value: PropertyValue | None) -> bool:
        """Whether a repository without a value of its own shows this one."""
        return self.required and items(value) == items(self.default_value)

    def as_written(self, value: PropertyValue | None) -> PropertyValue | None:
        """A value as GitHub takes it: `None` for none, and a list where it wants one."""
        return (items(value) if self.value_type == MULTI_SELECT else value) or None


async def _load(view: View, _scope: Scope) -> tuple[Definition, ...]:
    return await view.get(view.org_path("properties", "schema"), tuple[Definition, ...])


# One request gives them all.
DEFINITIONS: Collection[Scope, tuple[Definition, ...]] = Collection(
    load=_load, empty=tuple, bulk=None
)


async def definitions(view: View) -> tuple[Definition, ...]:
    return await view.read(DEFINITIONS, Scope(view.organization))
