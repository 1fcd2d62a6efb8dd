"""A repository's Pages site. No change to it sends an event."""

from dataclasses import replace
from typing import Literal

from sandbox.github.call import Answer, Call, found, no_content
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import Json, Repo
from sandbox.github.repository_parts import Site
from sandbox.github.router import REPO, route

PAGES = REPO + "/pages"
ENVIRONMENT = "github-pages"
BuildType = Literal["legacy", "workflow"]


def _certificate(repo: Repo, site: Site) -> str:
    """The state of the certificate for the site's own domain."""
    settings = repo.org.settings
    due = repo.org.now() >= site.cname_since + settings.certificate_delay
    return settings.certificate_outcome if due else "authorization_pending"


def _shown(call: Call, site: Site) -> Json:
    repo, built = call.repo, site.build_type == "legacy"
    address = site.cname or f"{repo.org.login}.pages.invalid/{repo.name}"
    # A workflow's site has no source, and yet shows one.
    branch, path = (site.branch, site.path) if built else (repo.general["default_branch"], "/")
    body: Json = {
        "url": f"{call.base}/repos/{repo.full_name}/pages",
        "status": "built" if built else None,
        "cname": site.cname,
        "custom_404": False,
        "html_url": f"http{'s' * site.https_enforced}://{address}/",
        "build_type": site.build_type,
        "source": {"branch": branch, "path": path},
        "public": site.public,
        "https_enforced": site.https_enforced,
    }
    if site.cname:
        state = _certificate(repo, site)
        body["https_certificate"] = {"state": state, "description": state, "domains": [site.cname]}
    return body


def _settled(call: Call) -> Site:
    site = found(call.repo.site)
    if call.now < site.busy_until:
        raise ApiError(409, "The site cannot be changed while a deployment is in progress.")
    return site


def _take_source(call: Call, site: Site) -> None:
    source = call.value("source", dict[str, str], {})
    site.build_type = call.value("build_type", BuildType, site.build_type)
    if site.build_type == "workflow":
        site.branch, site.path = "", "/"
        return
    site.branch, site.path = source.get("branch", site.branch), source.get("path", site.path)
    if not site.branch:
        raise invalid(
            "Page", "source", "A source is required for a site that is built from a branch"
        )
    if site.path not in ("/", "/docs"):
        raise invalid("Page", "source", "The path must be / or /docs")
    if source and site.branch not in call.repo.branches_at(call.now):
        raise ApiError(
            422, f"The {site.branch} branch must exist before GitHub Pages can be built."
        )


def _take_domain(call: Call, site: Site) -> None:
    cname = (call.value("cname", str | None, site.cname) or "").lower() or None
    if cname == site.cname:
        return
    if cname and any(it.site and it.site.cname == cname for it in call.org.repos.values()):
        raise ApiError(400, f"The custom domain `{cname}` is already taken.")
    site.cname, site.cname_since, site.https_enforced = cname, call.now, cname is None


def _take_https(call: Call, site: Site) -> None:
    """With a domain that has no certificate, the field is refused whatever its value."""
    if not call.sent("https_enforced"):
        return
    site.https_enforced = call.value("https_enforced", bool)
    if site.cname and _certificate(call.repo, site) != "approved":
        raise ApiError(404, "The certificate does not exist yet")
    if not (site.cname or site.https_enforced):
        raise ApiError(422, "HTTPS is required for a site on the default domain")


def _take_visibility(call: Call, site: Site) -> None:
    if not call.sent("public"):
        return
    site.public = call.value("public", bool)
    if call.org.settings.plan != "enterprise" or not call.repo.private:
        raise ApiError(
            400, "Private pages is not enabled for this repository. All Pages are public."
        )
    if site.public and call.org.settings.new_sites == "private":
        raise ApiError(400, "Public pages are not allowed for this repository.")


def _store(call: Call, site: Site) -> None:
    site.busy_until = call.now + call.org.settings.pages_busy
    call.repo.site = site


@route("GET", PAGES, "pages")
def get_site(call: Call) -> Answer:
    return Answer(200, _shown(call, found(call.repo.site)))


@route("POST", PAGES, "pages")
def create_site(call: Call) -> Answer:
    repo, settings = call.repo, call.org.settings
    call.credential.require(repo, "administration", "write")
    if repo.site:
        raise ApiError(409, "GitHub Pages is already enabled.")
    if repo.private and settings.plan == "free":
        raise ApiError(422, "Your current plan does not support GitHub Pages for this repository.")
    site = Site("legacy", "", "/", public=not repo.private or settings.new_sites == "public")
    _take_source(call, site)
    _store(call, site)
    call.world.add_environment(repo, ENVIRONMENT)
    return Answer(201, _shown(call, site))


@route("PUT", PAGES, "pages")
def edit_site(call: Call) -> Answer:
    site = replace(_settled(call))
    for take in (_take_source, _take_domain, _take_https, _take_visibility):
        take(call, site)
    _store(call, site)
    return no_content()


@route("DELETE", PAGES, "pages")
def delete_site(call: Call) -> Answer:
    call.credential.require(call.repo, "administration", "write")
    _settled(call)
    call.repo.site = None
    return no_content()


def follow_visibility(repo: Repo) -> None:
    """A site stays public when its repository goes private, unless the plan lacks such sites."""
    if repo.private and repo.org.settings.plan == "free":
        repo.site = None
    elif repo.site and not repo.private:
        repo.site.public = True


def dumped(repo: Repo) -> Json | None:
    fields = ("build_type", "branch", "path", "cname", "https_enforced", "public")
    return {name: getattr(repo.site, name) for name in fields} if repo.site else None
