"""Deployment environments, and what protects them."""

from controller.github.bulk.prefetch import Facet
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.messages import path
from controller.github.state import (
    Environment,
    Protection,
    RefPattern,
    Repository,
    Reviewer,
    State,
    same_name,
)


class _Actor(State, frozen=True):
    id: int
    login: str = ""
    slug: str = ""


class _Reviewer(State, frozen=True):
    type: str
    reviewer: _Actor


class _Rule(State, frozen=True):
    type: str
    wait_timer: int = 0
    prevent_self_review: bool = False
    reviewers: tuple[_Reviewer, ...] = ()


class _BranchPolicy(State, frozen=True):
    protected_branches: bool = False
    custom_branch_policies: bool = False


class _Protected(State, frozen=True):
    """As GitHub reads it out: a list of rules, in which one that is not set is absent."""

    id: int
    can_admins_bypass: bool = True
    protection_rules: tuple[_Rule, ...] = ()
    deployment_branch_policy: _BranchPolicy | None = None

    @property
    def protection(self) -> Protection:
        rules, policy = self.protection_rules, self.deployment_branch_policy or _BranchPolicy()
        restricted = "protected" if policy.protected_branches else "any"
        return Protection(
            wait_timer=max((rule.wait_timer for rule in rules), default=0),
            reviewers=tuple(
                Reviewer(each.type, each.reviewer.id, each.reviewer.slug or each.reviewer.login)
                for rule in rules
                for each in rule.reviewers
            ),
            prevent_self_review=any(rule.prevent_self_review for rule in rules),
            can_admins_bypass=self.can_admins_bypass,
            refs="patterns" if policy.custom_branch_policies else restricted,
        )


class Environments:
    def __init__(self, view: View) -> None:
        self._view = view

    async def all(self, repository: Repository) -> tuple[Environment, ...]:
        async def load() -> tuple[Environment, ...]:
            target = repository.path + "/environments"
            return tuple(await self._view.get_all(target, Environment, within="environments"))

        key = keys.environments(repository.id)
        return await self._view.of_repository(key, repository, Facet.ENVIRONMENTS, load)

    async def named(self, repository: Repository, name: str) -> Environment | None:
        listed = await self.all(repository)
        return next((each for each in listed if same_name(each.name, name)), None)

    async def protection(
        self, repository: Repository, environment: Environment
    ) -> Protection | None:
        """`None` if the environment has gone since it was listed."""

        async def load() -> dict[int, Protection]:
            target = repository.path + "/environments"
            listed = await self._view.get_all(target, _Protected, within="environments")
            return {each.id: each.protection for each in listed}

        return (await self._view.cached(keys.protections(repository.id), load)).get(environment.id)

    async def ref_patterns(
        self, repository: Repository, environment: Environment
    ) -> tuple[RefPattern, ...]:
        async def load() -> tuple[RefPattern, ...]:
            target = path("environments", environment.name, "deployment-branch-policies")
            found = self._view.get_all(
                repository.path + target, RefPattern, within="branch_policies"
            )
            return tuple(await found)

        return await self._view.cached(keys.ref_patterns(environment.id), load)
