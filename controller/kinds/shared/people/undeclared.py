"""What the collections of people have in common: who is spared, and which objects name a user."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from functools import partial

from controller.api.base import Managed
from controller.api.identity import USER_ACTOR
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.github.state import User, Who
from controller.kinds.shared.people.tags import ACCESS, MEMBER, user_tags
from controller.lifecycle.inventory import Clue, Spared, Thing
from controller.lifecycle.object_cache import actor_tag

OWN_USER = Spared("it is the credential's own user")


async def unless_own(user: User, github: Reader, _going: Set[int] = frozenset()) -> Spared | None:
    try:
        return OWN_USER if await github.people.is_credential(user) else None
    except Refused:
        # Collaborators must work without the Members permission.
        return OWN_USER if (await github.people.token_user()).id == user.id else None


def gives_a_repository(obj: Managed) -> bool:
    return bool(obj.spec.access and obj.spec.access.to_its_repository)


def needs_membership(obj: Managed) -> bool:
    """Whether it declares a member, or gives a user what only a member can have."""
    return not gives_a_repository(obj)


def naming(user: User, when: Callable[[Managed], bool], keeps: str = "") -> Iterator[Clue]:
    """The objects that are about this user, wherever they live."""

    def about_a_user(obj: Managed) -> bool:
        return obj.spec.actor_sort == USER_ACTOR and when(obj)

    tags = *user_tags(MEMBER, user.login), *user_tags(ACCESS, user.login)
    return (Clue(tag, about_a_user, keeps) for tag in (*tags, actor_tag(USER_ACTOR, user.id)))


def invitee(login: str, describe: Callable[[User], Thing]) -> Thing:
    """An invitation gives only a login, which the objects may know the user by no longer."""
    return replace(describe(User(0, login)), identify=partial(_identified, login, describe))


async def _identified(login: str, describe: Callable[[User], Thing], github: Reader) -> Thing:
    return describe(await github.people.user(Who(login)) or User(0, login))
