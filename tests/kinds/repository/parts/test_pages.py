"""`spec.pages`, against the simulator."""

import pytest

from controller.api.reasons import Reason
from controller.github.errors import Busy
from controller.lifecycle.change import Danger
from controller.lifecycle.problems import Awaited, RetryThenStall
from tests.kinds.tables import rows

MAIN = {"source": {"branch": "main"}}
WORKFLOW = {"buildType": "workflow"}
SECURE = {**WORKFLOW, "cname": "Docs.Example.com", "httpsEnforced": True}


def bodies(traffic):
    return [each.body for each in traffic.log(write=True) if each.path.endswith("/pages")]


def test_a_site_is_made_edited_and_removed(api, engine, github):
    api.exists(private=False)
    github.simulator.push(github.org, "api", "site")
    assert api.dangers(pages=MAIN) == {}
    assert api.apply(pages={"source": {"branch": "main", "path": "/docs"}}) == ["POST /pages"]
    assert engine.status(api.manifest)["pagesURL"].endswith("/api/")

    assert (
        api.apply(pages={"source": {"branch": "site"}, "cname": "a.example"}) == ["PUT /pages"] * 2
    )
    assert {"branch": "site", "path": "/docs"}.items() <= api.held("pages").items()
    assert api.dangers(pages={"cname": ""}) == {"pages.cname": Danger.REMOVAL}
    assert api.apply(pages={"cname": "", "httpsEnforced": True}) == ["PUT /pages"]

    assert api.apply() == []
    assert api.dangers(pages={"enabled": False}) == {"pages.enabled": Danger.REMOVAL}
    assert api.apply(pages={"enabled": False}) == ["DELETE /pages"]


def test_a_workflows_site_ignores_the_source_that_it_shows(api):
    api.exists(private=False)

    assert api.apply(pages={**WORKFLOW, "source": {"branch": "other"}}) == ["POST /pages"]
    assert api.apply(pages=MAIN) == ["PUT /pages"]
    assert api.held("pages")["build_type"] == "legacy"


def test_settings_alone_make_no_site_and_no_request_for_one(api, github):
    api.exists()
    traffic = github.traffic()

    assert api.apply(pages={"httpsEnforced": True}) == []
    assert not any(each.endswith("/pages") for each in traffic.requests())


@rows(
    ("exists", "spec", "complaint"),
    {
        "new": (None, {"pages": WORKFLOW}, "would be; say public: true"),
        "private": ({}, {"pages": MAIN}, "would be; say public: true"),
        "internal": ({"visibility": "internal"}, {"pages": MAIN}, "would be; say public: true"),
        "going private": ({"private": False}, {"pages": MAIN, "visibility": "private"}, "would be"),
        "public": ({"private": False}, {"pages": MAIN | {"public": False}}, "cannot be private"),
        "no source": ({"private": False}, {"pages": {"enabled": True}}, "needs a source"),
    },
)
def test_no_site_is_made_that_the_spec_does_not_allow(api, exists, spec, complaint):
    if exists is not None:
        api.exists(**exists)
    assert complaint in api.compare(**spec).problem.message

    error = api.fails(**spec, labels=[{"name": "new"}])

    assert (error.reason, complaint in error.message) == (Reason.CHANGE_REFUSED, True)
    assert api.held("pages") is None
    assert "new" in api.held("labels")


@pytest.mark.parametrize("new", [True, False])
def test_a_private_repositorys_public_site_is_shown_as_an_exposure(api, new):
    if not new:
        api.exists()
    spec = {"pages": MAIN | {"public": True}, "autoInit": True}

    assert api.dangers(**spec) == {"pages.public": Danger.EXPOSURE}
    assert api.apply(**spec)[new:] == ["POST /pages"]
    other = {"source": {"branch": "secrets"}, "public": True}
    assert api.dangers(pages=other) == {"pages.source.branch": Danger.EXPOSURE}


def test_going_private_is_not_held_back_by_a_site_that_stays_public(api):
    api.apply(visibility="public", pages=WORKFLOW)

    assert "its site is; say" in api.fails(visibility="private", pages=WORKFLOW).message
    assert api.held("private")


def test_a_site_goes_private_after_its_repository(api):
    api.apply(visibility="public", pages=WORKFLOW)

    assert api.apply(visibility="private", pages={"public": False})[1:] == ["PUT /pages"]
    assert not api.held("pages")["public"]


def test_no_site_is_made_while_going_public_is_refused(api, github):
    api.exists()
    github.configure(may_change_visibility=False)

    assert "Visibility can't be changed" in str(api.fails(visibility="public", pages=MAIN))
    assert api.held("pages") is None
    github.configure(may_change_visibility=True)
    assert api.apply(visibility="public", pages=MAIN)[1:] == ["POST /pages"]


@rows(("sites", "hiding"), {"public": ("public", [{"public": False}]), "private": ("private", [])})
def test_a_private_site_gets_its_content_only_once_it_is_private(api, github, sites, hiding):
    github.configure(new_sites=sites)
    api.exists()
    traffic = github.traffic()

    api.apply(pages=MAIN | {"public": False})

    source = {"build_type": "legacy", "source": {"branch": "main", "path": "/"}}
    assert bodies(traffic) == [{"build_type": "workflow"}, *hiding, source]
    assert api.apply(pages=MAIN) == []


def test_a_plan_without_private_sites_publishes_nothing(api, engine, github):
    github.configure(plan="team")
    api.exists()
    pages = MAIN | {"public": False, "cname": "a.example"}
    assert "allow no private site" in api.fails(pages=pages).message
    assert api.held("pages") is None

    # This one is not shown the plan.
    permissions = {"administration": "write", "pages": "write"}
    made = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)
    engine.use_token(made.value)

    assert str(api.fails(pages=pages)).startswith("pages.public: GitHub answered 400")
    assert {"build_type": "workflow", "cname": None}.items() <= api.held("pages").items()


def test_a_missing_branch_is_warned_of_and_retried(api, github):
    spec = {"visibility": "public", "pages": {"source": {"branch": "site"}}}
    assert 'will have no branch "site"' in api.compare(**spec).observation.warning

    assert type(api.fails(**spec)) is RetryThenStall
    assert 'has no branch "site"' in api.compare(**spec).observation.warning
    github.simulator.push(github.org, "api", "site")
    assert api.apply(**spec) == ["POST /pages"]


def test_a_missing_default_branch_holds_back_no_part(api):
    api.exists(private=False)

    assert "defaultBranch" in str(api.fails(defaultBranch="absent", pages=WORKFLOW))
    assert api.held("pages")


@pytest.mark.parametrize("outcome", ["approved", "bad_authz"])
def test_https_waits_for_the_certificate_without_a_write(api, github, outcome):
    github.configure(certificate_outcome=outcome)
    api.exists(private=False)
    traffic = github.traffic()

    for _ in range(2):
        waiting = api.fails(pages=SECURE)
        assert (type(waiting), waiting.reason) == (Awaited, Reason.CERTIFICATE_PENDING)
    assert bodies(traffic) == [{"build_type": "workflow"}, {"cname": "docs.example.com"}]

    github.simulator.advance_clock(github.org, 900)
    if outcome != "approved":
        assert outcome in api.fails(pages=SECURE).message
        github.configure(certificate_outcome="approved")
    assert api.apply(pages=SECURE) == ["PUT /pages"]
    assert api.held("pages")["https_enforced"]


def test_a_site_that_is_being_deployed_holds_back_no_other_part(api, engine, github):
    github.configure(pages_busy=60)
    api.apply(visibility="public", pages=WORKFLOW)
    spec = {"pages": {"cname": "a.example"}, "labels": [{"name": "new"}]}
    api.declare(**spec)

    with pytest.raises(Busy):
        engine.converge(api.manifest)

    assert "new" in api.held("labels")
    github.simulator.advance_clock(github.org, 60)
    assert api.apply(**spec) == ["PUT /pages"]
