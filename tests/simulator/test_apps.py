import pytest

from sandbox.github.handle import SimulatorError


@pytest.fixture(autouse=True)
def conforming(sim, org):
    yield
    assert sim.violations(org) == []


def bypassed_by(app_id):
    actor = {"actor_type": "Integration", "actor_id": app_id}
    return {"name": "main", "enforcement": "active", "bypass_actors": [actor]}


def test_a_public_app_is_one_app_for_everybody(sim, org, api):
    app = sim.register_app(org, "shared-linter", public=True)
    assert sim.register_app(sim.create_org(), "shared-linter", public=True) == app
    weak = api.with_token(kind="fine-grained", permissions={})
    assert weak.get("/apps/shared-linter")["id"] == app.id
    assert api.status("GET", "/apps/no-such-app") == 404
    with pytest.raises(SimulatorError, match="taken"):
        sim.register_app(org, "shared-linter")


def test_a_private_app_is_found_among_the_installations(sim, org, api):
    private, own = sim.register_app(org), sim.create_app(org)
    sim.register_app(org, installed=False)
    installation, path = api.as_installation(own), f"/apps/{private.slug}"
    assert api.get(path)["id"] == private.id
    assert api.with_token(kind="fine-grained").status("GET", path) == 404
    installation.refused(403, "not accessible by integration", "GET", path)
    assert installation.get(f"/apps/{own.slug}")["id"] == own.id
    listed = installation.get("O/installations")["installations"]
    assert [(it["app_slug"], it["app_id"]) for it in listed] == [
        (private.slug, private.id),
        (own.slug, own.id),
    ]
    weak = api.with_token(kind="fine-grained", permissions={"administration": "write"})
    assert weak.status("GET", "O/installations") == 403


def test_only_an_installed_app_can_bypass_and_it_goes_by_the_apps_id(sim, org, api):
    api.repo()
    absent, own = sim.register_app(org, public=True, installed=False), sim.create_app(org)
    for number in (absent.id, own.installation_id):
        api.refused(422, "must be part of", "POST", "R/rulesets", **bypassed_by(number))
    assert api.status("POST", "R/rulesets", **bypassed_by(own.id)) == 201


def test_an_app_stays_a_bypass_actor_when_renamed_and_not_when_uninstalled(sim, org, api):
    api.repo()
    app, slug = sim.register_app(org), f"{org.login}-bot"
    path = f"R/rulesets/{api.ok('POST', 'R/rulesets', **bypassed_by(app.id))['id']}"
    sim.rename_app(app.slug, slug)
    assert api.status("GET", f"/apps/{app.slug}") == 404
    assert api.state()["apps"] == {slug: {"id": app.id}}
    assert [actor["actor_id"] for actor in api.get(path)["bypass_actors"]] == [app.id]
    sim.uninstall_app(org, slug)
    assert api.get(path)["bypass_actors"] == []
    api.refused(422, "must be part of", "PUT", path, **bypassed_by(app.id))
