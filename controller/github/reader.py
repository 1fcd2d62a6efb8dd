"""What a kind is given to look at GitHub with. It answers by collection, and cannot write."""

from controller.github.cache.view import View
from controller.github.directory.environments import Environments
from controller.github.directory.people import People
from controller.github.directory.repositories import Repositories
from controller.github.directory.teams import Teams
from controller.github.reads.access import Access
from controller.github.reads.actions import Actions
from controller.github.reads.inventory import Inventory


class Reader:
    def __init__(self, view: View) -> None:
        self._view = view
        self.repositories = Repositories(view)
        self.environments = Environments(view)
        self.people = People(view)
        self.teams = Teams(view, self.people)
        self.access = Access(view, self.people, self.teams)
        self.actions = Actions(view)
        self.inventory = Inventory(view)

    @property
    def exact(self) -> bool:
        """Whether this reads for one object alone, and uses no bulk answer."""
        return self._view.exact

    @property
    def oldest(self) -> float:
        """When the oldest answer given so far was read from GitHub."""
        return self._view.oldest
