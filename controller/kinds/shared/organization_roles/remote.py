"""The organisation's roles, the teams and users that have each, and the writes to those."""

from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.errors import FeatureOff, NotFound
from controller.github.messages import CacheKey, Request, path
from controller.github.reader import Reader
from controller.github.state import Scope, State

DIRECT, INDIRECT, MIXED = "direct", "indirect", "mixed"


class Role(State, frozen=True):
    id: int
    name: str
    # `Predefined`, or who defines it: `Organization` or `Enterprise`.
    source: str | None = None
    # The role that it gives on every repository, if any.
    base_role: str | None = None


class Holder(State, frozen=True):
    """A team or a user that has a role in some way."""

    id: int
    slug: str = ""
    login: str = ""
    # Empty on a host that does not say.
    assignment: str = ""
    type: str = ""

    @property
    def name(self) -> str:
        return self.slug or self.login

    @property
    def direct(self) -> bool:
        return self.assignment in (DIRECT, MIXED)


class _Roles(State, frozen=True):
    roles: tuple[Role, ...] = ()


async def _load(view: View, _scope: Scope) -> tuple[Role, ...]:
    return (await view.get(view.org_path("organization-roles"), _Roles)).roles


# One request gives them all.
ROLES: Collection[Scope, tuple[Role, ...]] = Collection(load=_load, empty=tuple, bulk=None)


async def roles_if_any(github: Reader) -> tuple[Role, ...]:
    """Empty where the plan or the server has no such roles."""
    try:
        return await github.read(ROLES, Scope(github.organization))
    except FeatureOff:
        return ()
    except NotFound:
        # An older server has no such route. Elsewhere it means that the credential may not ask.
        if github.cache.client.endpoint.is_server:
            return ()
        raise


def _key(role: Role, sort: str) -> CacheKey:
    return "role holders", role.id, sort


async def holders(view: View, role: Role, sort: str) -> dict[int, Holder]:
    """The teams or the users with the role, by ID. All of the role's objects share the list."""

    async def load() -> dict[int, Holder]:
        target = view.org_path("organization-roles", str(role.id), f"{sort}s")
        return {each.id: each for each in await view.get_all(target, Holder)}

    return await view.cached(_key(role, sort), load)


def _request(method: str, scope: Scope, role: Role, sort: str, name: str) -> Request:
    """The role's ID always ends the path: a DELETE without it takes every role away."""
    target = path("orgs", scope.organization, "organization-roles", f"{sort}s", name, role.id)
    return Request(method, target, invalidates=(_key(role, sort),))


def assign(scope: Scope, role: Role, sort: str, name: str) -> Request:
    return _request("PUT", scope, role, sort, name)


def revoke(scope: Scope, role: Role, sort: str, name: str) -> Request:
    return _request("DELETE", scope, role, sort, name)
