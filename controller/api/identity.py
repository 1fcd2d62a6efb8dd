"""What status records about the names in a spec, beside the IDs that they stand for."""

from typing import Annotated

from controller.api.fields import Value, doc

# The two sorts of actor: whom a spec can give access to, by a login or a slug.
USER_ACTOR = "user"
TEAM_ACTOR = "team"


def actor_label(sort: str, name: str) -> str:
    """The key of an actor in status, such as "user ann"."""
    return f"{sort} {name.strip()}".casefold()


def label_parts(label: str) -> tuple[str, str]:
    """The sort and the name."""
    sort, _, name = label.partition(" ")
    return sort, name


class Inherited(Value, frozen=True, kw_only=True):
    name: Annotated[str, doc("The name that both objects declared.")]
    id: Annotated[int, doc("The ID in GitHub that the other had recorded.")]


class Identity(Value, frozen=True, kw_only=True):
    stale_names: Annotated[
        dict[str, str] | None, doc("For each outdated login or slug in the spec, the present one.")
    ] = None
    from_pin: Annotated[
        bool, doc("Only a pin ties the login to the ID: GitHub was never seen to agree.")
    ] = False
    inherited: Annotated[
        Inherited | None, doc("What an earlier object managed, until this one has adopted it.")
    ] = None
