"""GitHub's permissions, each with the reads that show whether a fine-grained token has it."""

from controller.github.messages import path
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.lifecycle.permissions import Level, Permission, Plan, Probe

NONE, READ, WRITE = Level.NONE, Level.READ, Level.WRITE


async def _answers(github: Reader, target: str) -> bool:
    await github.get(target + "?per_page=1", object)
    return True


def _in_organization(*segments: str, level: Level = READ, plan: Plan = Plan.FREE) -> Probe:
    return Probe(level, lambda github, _: _answers(github, github.org_path(*segments)), plan)


def _in_repository(*segments: str, open_if_public: bool = False) -> Probe:
    async def shows(github: Reader, scope: Scope) -> bool | None:
        repository = scope.repository
        if repository is None or (open_if_public and not repository.private):
            return None
        return await _answers(github, repository.path + path(*segments))

    return Probe(READ, shows)


async def _shows_environment_secrets(github: Reader, scope: Scope) -> bool | None:
    if scope.environment is None:
        return None
    inside = path("environments", scope.environment.name, "secrets")
    return await _answers(github, scope.in_repository.path + inside)


async def _shows_site(github: Reader, scope: Scope) -> bool | None:
    """Without the permission it is 403, and without a site 404."""
    if scope.repository is None or not scope.repository.private:
        return None
    await github.exists(scope.repository.path + "/pages")
    return True


async def _shows_merge_settings(_github: Reader, scope: Scope) -> bool | None:
    repository = scope.repository
    if repository is None or repository.archived:
        return None
    return repository.allow_merge_commit is not None


async def _shows_repository(_github: Reader, scope: Scope) -> bool | None:
    return True if scope.repository and scope.repository.private else None


async def _shows_organization_roles(github: Reader, _scope: Scope) -> bool:
    await github.get(github.org_path("organization-roles"), object)  # It has no pages.
    return True


def _of_organization(
    name: str, title: str, *probes: Probe, to_read: str = "admin:org"
) -> Permission:
    scopes = to_read, "admin:org"
    return Permission(name=name, title=title, of_organization=True, scopes=scopes, probes=probes)


METADATA = Permission(name="metadata", title="Metadata", probes=(Probe(READ, _shows_repository),))
ADMINISTRATION = Permission(
    name="administration", title="Administration", probes=(_in_repository("keys"),)
)
CONTENTS = Permission(
    name="contents",
    title="Contents",
    probes=(_in_repository("branches", open_if_public=True), Probe(WRITE, _shows_merge_settings)),
)
ACTIONS = Permission(
    name="actions", title="Actions", probes=(_in_repository("environments", open_if_public=True),)
)
ENVIRONMENTS = Permission(
    name="environments", title="Environments", probes=(Probe(READ, _shows_environment_secrets),)
)
SECRETS = Permission(
    name="secrets", title="Secrets", probes=(_in_repository("actions", "secrets"),)
)
VARIABLES = Permission(
    name="actions_variables", title="Variables", probes=(_in_repository("actions", "variables"),)
)
ISSUES = Permission(
    name="issues", title="Issues", probes=(_in_repository("labels", open_if_public=True),)
)
PAGES = Permission(name="pages", title="Pages", probes=(Probe(READ, _shows_site),))
DEPENDABOT_SECRETS = Permission(
    name="dependabot_secrets",
    title="Dependabot secrets",
    probes=(_in_repository("dependabot", "secrets"),),
)
HOOKS = Permission(name="repository_hooks", title="Webhooks", probes=(_in_repository("hooks"),))
# Only an event needs it.
DEPLOYMENTS = Permission(name="deployments", title="Deployments")

MEMBERS = _of_organization("members", "Members", _in_organization("teams"), to_read="read:org")
ORGANIZATION_ADMINISTRATION = _of_organization(
    "organization_administration",
    "Administration",
    _in_organization("installations"),
    _in_organization("rulesets", level=WRITE, plan=Plan.TEAM),
)
ORGANIZATION_CUSTOM_PROPERTIES = _of_organization(
    "organization_custom_properties", "Custom properties", _in_organization("properties", "values")
)
ORGANIZATION_ROLES = _of_organization(
    "organization_custom_org_roles",
    "Custom organization roles",
    Probe(READ, _shows_organization_roles),
)
ORGANIZATION_SECRETS = _of_organization(
    "organization_secrets", "Secrets", _in_organization("actions", "secrets")
)
ORGANIZATION_DEPENDABOT_SECRETS = _of_organization(
    "organization_dependabot_secrets",
    "Organization dependabot secrets",
    _in_organization("dependabot", "secrets"),
)
ORGANIZATION_HOOKS = Permission(
    name="organization_hooks",
    title="Webhooks",
    of_organization=True,
    scopes=("admin:org_hook", "admin:org_hook"),
    probes=(_in_organization("hooks"),),
)
ORGANIZATION_VARIABLES = _of_organization(
    "organization_actions_variables", "Variables", _in_organization("actions", "variables")
)
