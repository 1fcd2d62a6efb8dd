"""Hooks and Dependabot's secrets."""

import pytest

URL = "https://ci.invalid/hook"
SIGNED = {"url": URL, "secret": "s", "content_type": "json", "insecure_ssl": 1}

in_both = pytest.mark.parametrize("hooks", ["O/hooks", "R/hooks"])


@pytest.fixture(autouse=True)
def repository(api):
    return api.repo()


def add(api, hooks, config=SIGNED, **body):
    return f"{hooks}/{api.ok('POST', hooks, name='web', config=config, **body)['id']}"


@in_both
def test_a_hook_has_defaults_and_masks_its_secret(api, hooks):
    plain = api.get(add(api, hooks, {"url": URL}))
    signed = api.get(add(api, hooks, events=["issues", "release"]))

    assert (plain["events"], plain["active"]) == (["push"], True)
    assert plain["config"] == {"url": URL, "content_type": "form", "insecure_ssl": "0"}
    assert signed["config"] == SIGNED | {"secret": "********", "insecure_ssl": "1"}
    assert signed["events"] == ["release", "issues"]
    assert api.status("POST", "O/hooks", config={"url": URL + "/2"}) == 422


@in_both
def test_an_edit_resets_what_it_omits_and_one_of_the_config_does_not(sim, org, api, hooks):
    path = add(api, hooks, events=["issues"], active=False)
    made = api.get(path)
    sim.advance_clock(org, 5)

    assert api.ok("PATCH", f"{path}/config", url=URL) == made["config"]
    assert api.get(path)["updated_at"] > made["updated_at"]
    edited = api.ok("PATCH", path, active=True)
    assert (edited["events"], "secret" in edited["config"]) == (["push"], False)
    assert api.ok("PATCH", path, config={"url": URL})["config"]["content_type"] == "form"

    api.ok("PATCH", path, config=made["config"])
    [held] = api.state("api" if hooks == "R/hooks" else None)["hooks"]
    assert held["secret"] == "********"


def test_only_a_repositorys_events_can_be_added_one_by_one(api):
    for hooks, events in (("R/hooks", ["issues", "fork"]), ("O/hooks", ["push"])):
        path = add(api, hooks, events=["issues"])
        assert api.ok("PATCH", path, add_events=["fork"])["events"] == events


@in_both
def test_hooks_share_a_url_but_no_event_and_twenty_share_an_event(api, hooks):
    add(api, hooks)
    for events in (["push", "fork"], ["*"]):
        api.refused(422, "already exists", "POST", hooks, name="web", config=SIGNED, events=events)
    for n in range(19):
        add(api, hooks, {"url": f"{URL}/{n}"})
    api.refused(422, "more than 20", "POST", hooks, name="web", config={"url": f"{URL}/last"})


def test_the_organisations_hooks_take_a_scope_of_their_own_and_hide_an_oauth_apps(sim, org, api):
    sim.seed({"hooks": [{"config": {"url": URL}, "by_oauth_app": True}]}, org)

    assert api.get("O/hooks") == []
    assert api.with_token(scopes=["repo", "admin:org"]).status("GET", "O/hooks") == 404


def test_nothing_is_delivered_to_a_hook(sim, org, api):
    add(api, "O/hooks", events=["*"])
    api.repo("other")

    assert sim.deliveries(org) == []


def test_dependabot_has_names_and_keys_of_its_own(api):
    api.refused(
        422, "encrypted", "PUT", "R/dependabot/secrets/A", **api.sealed("R/actions/secrets", "v")
    )
    api.ok("PUT", "R/dependabot/secrets/A", **api.sealed("R/dependabot/secrets", "v"))

    assert api.state("api")["dependabot_secrets"]["A"]["value"] == "v"
    assert api.state("api")["secrets"] == {}


def test_dependabot_takes_ids_as_text_in_one_place_and_as_numbers_in_the_other(api, repository):
    path, number = "O/dependabot/secrets/A", repository["id"]
    body = api.sealed("O/dependabot/secrets", "v") | {"visibility": "selected"}

    assert api.status("PUT", path, **body, selected_repository_ids=[number]) == 422
    assert api.status("PUT", path, **body, selected_repository_ids=[str(number)]) == 201
    assert api.status("PUT", f"{path}/repositories", selected_repository_ids=[str(number)]) == 422
    assert api.status("PUT", f"{path}/repositories", selected_repository_ids=[number]) == 204
