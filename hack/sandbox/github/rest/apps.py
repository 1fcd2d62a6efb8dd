"""GitHub Apps, their installations and the tokens that those mint."""

import dataclasses
import secrets

from sandbox.github import render
from sandbox.github.call import Answer, Call, found, number
from sandbox.github.credentials import Bearer, Credential, includes
from sandbox.github.errors import ApiError, not_found
from sandbox.github.limits import HOUR
from sandbox.github.model import App, Json, Org
from sandbox.github.records import Permissions
from sandbox.github.rest.accounts import DATES
from sandbox.github.router import ORG, route

TOKEN_BYTES = 150  # installation tokens can be long, so a client must assume no length


def _app_fields(call: Call, app: App) -> Json:
    credential = call.world.apps.get(str(app.id))
    permissions = credential.permissions if credential else {"metadata": "read"}
    return {"client_id": app.client_id, "permissions": permissions, "events": [], **DATES}


def _app(call: Call, app: App) -> Answer:
    identity = {"id": app.id, "node_id": render.node_id("A", app.id)}
    names = {"slug": app.slug, "name": app.slug, "description": None}
    links = dict.fromkeys(("external_url", "html_url"), f"{render.WEB}/apps/{app.slug}")
    owner = {"owner": render.account(call.base, app.owner)}
    return Answer(200, identity | names | links | owner | _app_fields(call, app))


@route("GET", "/app", jwt=True)
def get_app(call: Call) -> Answer:
    return _app(call, call.world.apps_by_id[call.credential.app_id])


@route("GET", "/apps/{app_slug}")
def get_app_by_slug(call: Call) -> Answer:
    app = found(call.world.apps_by_slug.get(call.params["app_slug"].lower()))
    if call.credential.sees_app(app):
        return _app(call, app)
    if call.credential.kind == "app":
        raise ApiError(403, "Resource not accessible by integration")
    raise not_found()


def _installation(call: Call, org: Org, app_id: int) -> Json:
    app, installation = call.world.apps_by_id[app_id], org.installations[app_id]
    credential = call.world.apps.get(str(app_id))
    names = dict.fromkeys(("name", "slug"), org.login)
    writes = org.settings.apps_that_write.get(app.slug)
    fields = _app_fields(call, app)
    if writes is not None:
        fields["permissions"] |= {"contents": "write"}
    selection = "all" if writes is None or "*" in writes else "selected"
    return fields | {
        "id": installation,
        "app_id": app.id,
        "app_slug": app.slug,
        # The description wants an account to have an enterprise's fields as well.
        "account": render.account(call.base, org) | names | DATES,
        "target_id": org.id,
        "target_type": "Organization",
        "repository_selection": credential.selection if credential else selection,
        "access_tokens_url": f"{call.base}/app/installations/{installation}/access_tokens",
        "repositories_url": f"{call.base}/installation/repositories",
        "html_url": f"{render.WEB}/installations/{installation}",
        **dict.fromkeys(("single_file_name", "suspended_by", "suspended_at")),
    }


def _own_installation(call: Call) -> Json:
    return _installation(call, call.credential.org, call.credential.app_id)


@route("GET", ORG + "/installations", "organization_administration")
def list_org_installations(call: Call) -> Answer:
    apps = list(call.org.installations)
    return call.page(apps, lambda app_id: _installation(call, call.org, app_id), "installations")


def _named_installation(call: Call) -> Credential:
    if number(call.params["installation_id"]) != call.credential.installation_id:
        raise not_found()
    return call.credential


@route("GET", "/app/installations", jwt=True)
def list_installations(call: Call) -> Answer:
    return call.page([call], _own_installation)


@route("GET", "/app/installations/{installation_id}", jwt=True)
def get_installation(call: Call) -> Answer:
    _named_installation(call)
    return Answer(200, _own_installation(call))


@route("GET", ORG + "/installation", jwt=True)
def get_org_installation(call: Call) -> Answer:
    if call.org.id != call.credential.org.id:
        raise not_found()
    return Answer(200, _own_installation(call))


def _narrow(call: Call, app: Credential) -> Credential | None:
    permissions = call.value("permissions", Permissions, {})
    if any(not includes(app.permissions.get(name), at) for name, at in permissions.items()):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    repos = [app.org.repos.get(n) for n in call.value("repository_ids", list[int], [])]
    names = call.value("repositories", list[str], [])
    repos += [app.org.repos_by_name.get(name.lower()) for name in names]
    if not all(repo and app.reaches(repo) for repo in repos):
        raise ApiError(
            422,
            "There is at least one repository that does not exist or is not accessible to the "
            "parent installation.",
        )
    if not (permissions or repos):
        return None
    chosen = {repo.id for repo in repos if repo} or app.repositories
    return dataclasses.replace(app, permissions=permissions or app.permissions, repositories=chosen)


@route("POST", "/app/installations/{installation_id}/access_tokens", jwt=True)
def create_installation_token(call: Call) -> Answer:
    app = _named_installation(call)
    narrowed = _narrow(call, app)
    token, expires = f"ghs_{app.app_id}_{secrets.token_hex(TOKEN_BYTES)}", int(call.now) + HOUR
    warmup = call.settings.token_warmup
    bearer = Bearer(app, expires, call.now + warmup if warmup else None, narrowed)
    call.world.installation_tokens[token] = bearer
    granted = narrowed or app
    body = {"token": token, "expires_at": render.timestamp(expires)}
    grant = {"permissions": granted.permissions, "repository_selection": granted.selection}
    return Answer(201, body | grant)


@route("GET", "/installation/repositories")
def list_installation_repositories(call: Call) -> Answer:
    app = call.credential
    if app.kind != "app":
        raise ApiError(403, "You must authenticate with an installation access token.")
    repos = [repo for repo in call.view(app.org).repos.values() if app.reaches(repo)]
    answer = call.page(repos, lambda repo: render.repo_summary(call.base, repo), "repositories")
    answer.body["repository_selection"] = app.selection
    return answer
