"""The temporary forks that GitHub makes for work on a security advisory.

They are listed as repositories, take their access from the advisory and are deleted with it. An
object for one would then create an ordinary repository of that name.
"""

import re
from collections.abc import Iterable, Iterator

from controller.github.directory.repositories import Listed
from controller.lifecycle.discovery import Search, Why

# The name is all that marks one. It ends in the advisory's ID, and then a number if that was taken.
_FORK = re.compile(r"-ghsa(-[a-z0-9]{4}){3}(-[0-9]+)?$", re.IGNORECASE)


def is_fork(name: str) -> bool:
    return bool(_FORK.search(name))


def without_forks(listed: Iterable[Listed], search: Search) -> Iterator[Listed]:
    for each in listed:
        if is_fork(each.name):
            search.skip(Why.TEMPORARY, each.name)
        else:
            yield each
