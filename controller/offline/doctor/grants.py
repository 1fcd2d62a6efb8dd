"""Whether the credential has what a kind needs.

GitHub lists an App's permissions and a classic token's scopes. A fine-grained token has to be
tried, and since only reads are tried, most of its write permissions stay unknown.
"""

from typing import NamedTuple

from controller.github.errors import NotFound, Refused
from controller.github.reader import Reader
from controller.github.state import Organization, Scope
from controller.lifecycle.permissions import Level, Need, Permission, Plan, Probe
from controller.offline.doctor.credential import Identity, Sort
from controller.offline.doctor.traffic import Traffic

# As GitHub's settings pages have them.
_LEVELS = {Level.READ: "Read-only", Level.WRITE: "Read and write", Level.ADMIN: "Admin"}
_OWNERS_SCOPE = "admin:"


class Held(NamedTuple):
    # `None` if a read cannot tell.
    has: bool | None
    why: str = ""
    # GitHub's refusal.
    private: str = ""


async def plan_of(github: Reader, traffic: Traffic) -> Plan | None:
    if traffic.server_version:
        return Plan.ENTERPRISE
    return Plan.named((await github.get(github.org_path(), Organization)).plan_name)


class Grants:
    def __init__(
        self, github: Reader, traffic: Traffic, identity: Identity, plan: Plan | None, sample: Scope
    ) -> None:
        self._github = github
        self._traffic = traffic
        self._identity = identity
        self._plan = plan
        self._sample = sample
        self._tried: dict[Probe, Held] = {}

    def concerns(self, need: Need) -> bool:
        return not (need.only_tokens and self._identity.sort is Sort.APP)

    def name(self, need: Need, level: Level) -> str:
        """What to grant, in the words of GitHub's settings page for this sort of credential."""
        if self._identity.sort is Sort.CLASSIC:
            return f"the scope {need.scope(level)}"
        return f"{need.permission} ({_LEVELS[level]})"

    async def held(self, need: Need, level: Level) -> Held:
        if self._identity.sort is Sort.APP:
            return self._by_app(need.permission, level)
        if self._identity.sort is Sort.CLASSIC:
            granted = Held(_covers(self._identity.scopes, need.scope(level)))
        else:
            granted = await self._by_trying(need.permission, level)
        if granted.has is False or self._identity.owner is not False:
            return granted
        # A token can do no more than its user.
        if need.scope(level).startswith(_OWNERS_SCOPE):
            return Held(False, "it counts only for an owner")
        in_repository = not need.permission.of_organization and level > Level.READ
        return (
            Held(None, "it takes the admin role in each repository") if in_repository else granted
        )

    def _by_app(self, permission: Permission, level: Level) -> Held:
        if (granted := self._traffic.app_permissions) is None:
            return Held(None, "GitHub does not list the App's permissions")
        held = Level.__members__.get(granted.get(permission.name, "").upper(), Level.NONE)
        return Held(held >= level, f"it has {_LEVELS[held]}" if Level.NONE < held < level else "")

    async def _by_trying(self, permission: Permission, level: Level) -> Held:
        shown = Level.NONE
        for probe in (each for each in permission.probes if each.level <= level):
            if probe not in self._tried:
                self._tried[probe] = await self._try(probe)
            if self._tried[probe].has is False:
                return self._tried[probe]
            shown = probe.level if self._tried[probe].has else shown
        if shown >= level:
            return Held(True)
        if shown:
            return Held(None, "it may read, and GitHub does not show whether it may write")
        return Held(None, "the sample has nothing to try it on")

    async def _try(self, probe: Probe) -> Held:
        if self._plan is not None and self._plan < probe.plan:
            return Held(None)
        try:
            return Held(await probe.shows(self._github, self._sample))
        except NotFound:
            return Held(None)  # Also what a plan without the feature answers.
        except Refused as refusal:
            return Held(False, private=str(refusal))


def _covers(scopes: frozenset[str], wanted: str) -> bool:
    """`admin:org` includes `write:org`, which includes `read:org`."""
    ladder = ("read", "write", "admin")
    rung, _, subject = wanted.partition(":")
    above = ladder[ladder.index(rung) :] if rung in ladder else ()
    return not scopes.isdisjoint((wanted, *(f"{each}:{subject}" for each in above)))
