"""Organisation roles as an owner assigns them in GitHub, and as manifests."""


def role_id(github, role):
    listed = github.rest("GET", f"/orgs/{github.login}/organization-roles")["roles"]
    return next(each["id"] for each in listed if each["name"] == role)


def assignment_path(github, role, holder):
    """`holder` is `teams/SLUG` or `users/LOGIN`."""
    return f"/orgs/{github.login}/organization-roles/{holder}/{role_id(github, role)}"


def assign(github, role, holder):
    github.rest("PUT", assignment_path(github, role, holder))


def assignment(new, role, /, **spec):
    stem = f"{role} {spec.get('teamSlug') or spec['username']}"
    fixed = {"providerConfigRef": new.provider_name, "role": role}
    return new.object("GitHubOrganizationRoleAssignment", stem, fixed, **spec)
