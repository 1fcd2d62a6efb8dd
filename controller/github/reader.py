"""What a kind reads GitHub with: the cache, and the directory. It cannot write."""

from controller.github.cache.view import View
from controller.github.directory.environments import Environments
from controller.github.directory.people import People
from controller.github.directory.repositories import Repositories
from controller.github.directory.teams import Teams


class Reader(View):
    @property
    def repositories(self) -> Repositories:
        return Repositories(self)

    @property
    def environments(self) -> Environments:
        return Environments(self)

    @property
    def people(self) -> People:
        return People(self)

    @property
    def teams(self) -> Teams:
        return Teams(self, self.people)
