"""Webhooks against the simulator: the engine, `plan` and `import`."""

import json
import re
from dataclasses import replace

import pytest

from controller.github.errors import Refused
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.kind import Observation
from controller.lifecycle.problems import Problem, Stalled
from sandbox.github.effects import Respond
from tests.offline.organisation import (
    command,
    contents,
    create_repository,
    imported,
    manifests_in,
)
from tests.support.planning import edited, new

API = new.repository("api")
URL = "https://ci.example/hook"
PRIVATE = "https://us3rname:passw0rd@chat.example/services/pathT0ken?key=queryT0ken"
PRIVATE_PARTS = ("us3rname", "passw0rd", "pathT0ken", "queryT0ken", "s1gning")
ADDRESS, SIGNING = new.source("address", value=PRIVATE), new.source("signing", value="s1gning")
SUBJECT = "webhook to the URL in Secret address of api"


class Hooks:
    """The repository `api`, which GitHub has, and its hooks."""

    def __init__(self, github):
        self.github = github
        self.path = f"{create_repository(github, 'api')}/hooks"

    def add(self, url=URL, events=("push",), **config):
        body = {"config": {"url": url, **config}, "events": [*events]}
        return self.github.rest("POST", self.path, body)["id"]

    def seed(self, *hooks):
        seeded = [{"repository": "api", **each} for each in hooks]
        self.github.simulator.seed({"hooks": seeded}, self.github.org)

    def held(self, *fields):
        hooks = self.github.state()["repositories"]["api"]["hooks"]
        return [tuple(each.get(field) for field in fields) for each in hooks]


@pytest.fixture
def hooks(github):
    return Hooks(github)


def leaked(text):
    return [part for part in PRIVATE_PARTS if part in text]


# The secret


def test_an_adopted_secret_outlasts_every_edit(engine, hooks):
    hooks.add(secret="theirs")
    hook = new.webhook(API, URL, events=["push"])
    assert engine.establish(API, hook) == []

    engine.edit(hook, url=f"{URL}s", contentType="json", insecureSSL=True)
    assert len(engine.converge(hook)) == 1
    engine.edit(hook, events=["issues"])
    with pytest.raises(Stalled, match=r"change of events; set spec\.secretFrom") as refusal:
        engine.converge(hook)

    assert refusal.value.reason == "ChangeRefused"
    assert hooks.held("url", "events", "secret") == [(f"{URL}s", ["push"], "theirs")]
    engine.establish(SIGNING, new.webhook(API, URL, SIGNING, events=["issues"]))
    assert hooks.held("url", "events", "secret") == [(URL, ["issues"], "s1gning")]


def test_the_secret_is_sent_when_it_may_differ_and_otherwise_not(engine, hooks, github):
    github.configure(busy_hooks=True)
    hook = new.webhook(API, URL, SIGNING)
    assert len(engine.establish(API, SIGNING, hook)) == 1
    config = f"{hooks.path}/{engine.status(hook)['hookID']}/config"

    github.let_a_second_pass()
    engine.use_token(github.simulator.create_token(github.org).value)
    assert engine.converge(hook) == []
    engine.set_data(SIGNING, value="s1gning", unrelated="x")
    assert engine.converge(hook) == []

    engine.set_data(SIGNING, value="rotated")
    assert len(engine.converge(hook)) == 1
    github.let_a_second_pass()
    github.rest("PATCH", config, {"secret": "theirs"})
    assert len(engine.converge(hook)) == 1

    engine.edit(hook, secretFrom=None)
    assert engine.converge(hook) == []
    assert hooks.held("secret") == [("rotated",)]
    assert not {"secretDigest", "secretSource"} & engine.status(hook).keys()


def test_a_hook_that_comes_back_unsigned_says_so(engine, hooks, github):
    number, hook = hooks.add(secret="theirs"), new.webhook(API, URL)
    engine.establish(API, hook)

    github.rest("DELETE", f"{hooks.path}/{number}")

    assert "it had a secret" in engine.converge(hook)[0].if_recreated


# Which hook an object means


def test_a_hook_is_followed_by_its_id_whoever_edits_the_url(engine, hooks, github):
    number, hook = hooks.add(), new.webhook(API, URL, deletionPolicy="Delete")
    engine.establish(API, hook)

    github.rest("PATCH", f"{hooks.path}/{number}/config", {"url": PRIVATE})
    [repair] = engine.converge(hook)
    assert '"chat.example/..." -> "ci.example/..."' in str(repair)
    assert hooks.held("id", "url") == [(number, URL)]

    other = hooks.add(f"{URL}s")
    engine.edit(hook, url=f"{URL}s")
    engine.delete(hook)
    assert hooks.held("id") == [(other,)]


@pytest.mark.parametrize("events", [None, ["push", "fork"], ["*"]])
def test_among_hooks_with_one_url_only_the_exact_events_adopt(engine, hooks, events):
    hooks.add(events=["push"])
    second = hooks.add(events=["issues"])
    hook = new.webhook(API, URL, events=events)

    with pytest.raises(Stalled, match="2 hooks have this URL") as refusal:
        engine.establish(API, hook)

    assert refusal.value.reason == "NameTaken"
    engine.edit(hook, events=["issues"])
    assert engine.converge(hook) == []
    assert engine.status(hook)["hookID"] == second


def test_objects_can_share_a_url_but_not_an_event(engine, hooks):
    pushes, issues = (new.webhook(API, URL, events=[it], meta=it) for it in ("push", "issues"))
    engine.establish(API, new.source("address", value=URL), pushes, issues)

    for url in (URL, ADDRESS):
        with pytest.raises(Conflict):
            engine.establish(new.webhook(API, url, events=["push"], meta="rival"))

    assert hooks.held("events") == [(["push"],), (["issues"],)]


def test_a_hook_that_is_gone_is_not_replaced_by_another_with_its_url(engine, hooks, github):
    ours, hook = hooks.add(), new.webhook(API, URL, events=["push"])
    hooks.add(events=["issues"])
    engine.establish(API, hook)

    github.rest("DELETE", f"{hooks.path}/{ours}")
    engine.converge(hook)

    assert hooks.held("events") == [(["issues"],), (["push"],)]


def test_a_create_whose_answer_was_lost_is_found_after_the_url_has_changed(engine, hooks):
    hook = new.webhook(API, ADDRESS, deletionPolicy="Delete")
    engine.establish(API, ADDRESS)
    engine.apply(hook)
    found = engine.compare(hook)
    [create] = found.changes
    number = hooks.add(PRIVATE)
    engine.record(hook, replace(found, observation=Observation({"pending_create": create.intent})))

    engine.set_data(ADDRESS, value=URL)
    engine.converge(hook)

    assert hooks.held("id", "url") == [(number, URL)]
    assert leaked(create.intent) == []


def test_a_tenant_of_some_repositories_cannot_listen_to_the_organisation(engine, hooks, github):
    engine.edit(engine.provider, access=[{"namespaces": ["default"], "repositories": ["api"]}])
    engine.establish(API, new.webhook(API, URL))

    with pytest.raises(Stalled) as refusal:
        engine.establish(new.webhook(new.organization(), URL, meta="everything"))

    assert refusal.value.reason == "AccessDenied"
    assert (hooks.held("url"), github.state()["hooks"]) == ([(URL,)], [])


# What GitHub refuses


def test_a_hook_of_an_oauth_app_is_reported_and_left(engine, github):
    hidden = {"config": {"url": URL}, "by_oauth_app": True}
    github.simulator.seed({"hooks": [hidden]}, github.org)

    with pytest.raises(Refused, match="Hook already exists on this organization"):
        engine.establish(new.webhook(new.organization(), URL))

    assert len(github.state()["hooks"]) == 1


def test_the_limit_on_hooks_is_told_in_githubs_words(engine, hooks):
    hooks.seed(*({"config": {"url": f"{URL}/{n}"}} for n in range(20)))

    with pytest.raises(Refused, match='"push" event cannot have more than 20 hooks'):
        engine.establish(API, new.webhook(API, URL))


def test_a_token_that_cannot_see_the_hooks_does_not_take_one_for_deleted(engine, github):
    hook = new.webhook(new.organization(), URL, deletionPolicy="Delete")
    engine.establish(hook)
    weak = github.simulator.create_token(github.org, kind="classic", scopes=["admin:org"])

    engine.use_token(weak.value)

    with pytest.raises((Refused, Problem)):
        engine.delete(hook)


@pytest.mark.parametrize("edit", [None, {"active": False}, {"insecureSSL": True}, {}])
def test_an_error_that_repeats_the_request_is_redacted(engine, hooks, github, edit):
    hook = new.webhook(API, ADDRESS, SIGNING, deletionPolicy="Delete")
    engine.establish(API, ADDRESS, SIGNING, *([] if edit is None else [hook]))
    engine.apply(edited(hook, **edit or {}))
    said = f"Config url {PRIVATE} is bad for 'us3rname'" + (", as is s1gning" * (edit != {}))
    github.inject(Respond(422, {"message": "Validation Failed", "errors": [said]}), write=True)

    with pytest.raises(Refused, match=r"Config url .* is bad") as refusal:
        (engine.delete if edit == {} else engine.converge)(hook)

    assert leaked(str(refusal.value)) == []


# Plan


@pytest.mark.parametrize("output", ["text", "markdown", "json"])
def test_plan_shows_only_hosts(plan, hooks, output):
    for n in range(3):
        hooks.add(f"{PRIVATE}{n}", secret="s1gning")

    def inline(name, url, **spec):
        return new.webhook(API, url, SIGNING, meta=name, deletionPolicy="Delete", **spec)

    base = [API, SIGNING, *(inline(f"h{n}", f"{PRIVATE}{n}") for n in range(3))]
    head = [
        *(API, SIGNING, ADDRESS, new.webhook(API, ADDRESS)),
        inline("h0", f"{PRIVATE}-edited"),
        inline("h1", PRIVATE.replace("chat.", "other.")),
        inline("observer", f"{PRIVATE}4", managementPolicy="Observe"),
    ]
    mistaken = [
        inline("bad", PRIVATE.removeprefix("https://")),
        inline("long", PRIVATE * 200),
        inline("list", URL) | {"spec": inline("list", URL)["spec"] | {"url": [PRIVATE]}},
        inline("twice", PRIVATE, urlFrom={"secretKeyRef": {"name": "address", "key": "value"}}),
        inline("misspelt", URL, uri=PRIVATE, secret="s1gning"),
        inline("misplaced", URL, urlFrom=PRIVATE, secretFrom="s1gning"),
    ]

    result, refused = plan(head, base=base, output=output), plan([API, *mistaken], output=output)

    assert (result.status, refused.status) == (2, 1), result.out + result.err
    assert "other.example" in result.out.replace("\\", "")
    assert leaked(result.out + result.err + refused.out + refused.err) == []


def test_plan_refuses_what_the_operator_would(plan, hooks):
    hooks.add(secret="theirs")

    result = plan([API, new.webhook(API, URL, active=False)])

    assert result.status == 1
    assert "ChangeRefused" in json.dumps(result.objects["hook"]["error"])


def test_plan_goes_by_the_settings_if_it_lacks_the_url(plan, hooks):
    hooks.add(PRIVATE, ["release"])
    hook = new.webhook(API, ADDRESS, events=["release"], deletionPolicy="Delete")
    base = [API, hook]

    same = plan(base, base=base)

    assert (same.status, same.changes()) == (0, {})
    assert "is not among the files" in same.objects["hook"]["unknowns"][0]
    assert plan([API, edited(hook, active=False)], base=base).changes() == {
        f"update {SUBJECT}": {"url": "unknown", "active": (True, False)}
    }
    assert [*plan([API], base=base).changes()] == [f"delete {SUBJECT}"]
    twin = new.webhook(API, new.source("twin"), events=["release"], meta="twin")
    assert [it.split()[0] for it in plan([*base, twin], base=base).changes()] == ["create"]


def test_plan_does_not_guess_in_a_base_that_has_the_urls(plan, hooks):
    hooks.add(URL)
    hooks.add(PRIVATE)
    plain = new.source("plain", value=URL)
    files = [API, ADDRESS, plain, new.webhook(API, ADDRESS), new.webhook(API, plain, meta="later")]

    assert plan(files, base=files).changes() == {}


def test_plan_does_not_let_a_guess_hide_a_new_objects_address(plan, hooks):
    hooks.add(URL)
    hook = new.webhook(API, ADDRESS)
    renamed = new.webhook(API, ADDRESS, meta="renamed")

    added = plan([API, hook], base=[API], output="text")

    assert added.status == 2
    assert "may expose: events are sent to another address" in added.out
    assert plan([API, renamed], base=[API, hook]).changes() == {}


def test_a_renamed_object_takes_its_hook_along_to_a_new_url(plan, hooks):
    hooks.add(URL)
    old, heir = (new.webhook(API, ADDRESS, meta=it, deletionPolicy="Delete") for it in "ab")

    result = plan([API, ADDRESS, heir], base=[API, new.source("address", value=URL), old])

    assert result.changes() == {
        f"update {SUBJECT}": {"url": ("ci.example/...", "chat.example/...")}
    }


def test_plan_lets_nobody_adopt_a_hook_that_it_deletes(plan, hooks):
    hooks.add(URL)
    old = new.webhook(API, URL, events=["push"], deletionPolicy="Delete")
    other = new.webhook(API, URL, events=["push", "fork"], meta="other")

    result = plan([API, other], base=[API, old])

    assert sorted(it.split()[0] for it in result.changes()) == ["create", "delete"]


def test_plan_warns_of_two_hooks_with_a_url_and_an_event_in_common(plan, hooks):
    taken, _ = hooks.add(URL), hooks.add(f"{URL}s")
    moving = new.webhook(API, f"{URL}s", meta="moving")
    fresh = {"a": ["push"], "b": ["push", "fork"], "c": ["issues"]}
    added = [new.webhook(API, PRIVATE, events=it, meta=name) for name, it in fresh.items()]

    result = plan([API, edited(moving, url=URL), *added], base=[API, moving])

    assert {it["message"].partition(" the same URL")[0] for it in result.json["warnings"]} == {
        f"GitHubWebhook default/moving: hook {taken} has",
        "GitHubWebhook default/a: default/b declares",
        "GitHubWebhook default/b: default/a declares",
    }


# Import


def test_import_writes_no_credential_and_what_it_writes_takes_no_change(
    engine, hooks, github, tmp_path
):
    hooks.add(secret="s1gning", content_type="json")
    hooks.add(events=["issues", "fork"], content_type="application/json")
    hooks.add(PRIVATE, ["*"], insecure_ssl="1")
    github.rest("POST", f"/orgs/{github.login}/hooks", {"name": "web", "config": {"url": URL}})

    report = imported(github, tmp_path, "--all")

    assert leaked(report + str(contents(tmp_path))) == []
    [secret] = re.findall(r"the key url of Secret (\S+)", report)
    assert "it is kept, and a change of events or active needs secretFrom" in report
    assert command(github, "plan", "-f", tmp_path).returncode == 0
    written = [it for it in manifests_in(tmp_path) if it["kind"] == "GitHubWebhook"]
    assert sorted(it["spec"].get("url", "") for it in written) == ["", URL, URL, URL]
    engine.establish(API, new.source(secret, url=PRIVATE))
    for each in written:
        each["metadata"]["namespace"] = "default"
    engine.apply(*written)
    assert [engine.converge(each) for each in written] == [[]] * 4

    settings = ("url", "events", "active", "insecure_ssl")
    before = sorted(hooks.held(*settings))
    for (number,) in hooks.held("id"):
        github.rest("DELETE", f"{hooks.path}/{number}")
    for each in written:
        engine.converge(each)
    assert sorted(hooks.held(*settings)) == before


def test_import_leaves_out_what_no_object_could_adopt(hooks, github, tmp_path):
    twin = {"config": {"url": PRIVATE}}
    hooks.seed(
        twin, twin, {"config": {}, "name": "travis"}, {"config": {"url": "ftp://a/pathT0ken"}}
    )

    report = imported(github, tmp_path, "--kind=ghhook", "--kind=ghrepo")

    assert [it["kind"] for it in manifests_in(tmp_path)] == ["GitHubRepository"]
    assert report.count("their events do not tell them apart") == 2
    assert "no plain webhook" in report
    assert "must begin with https://" in report
    assert leaked(report) == []


def test_plain_import_does_not_ask_for_hooks_and_all_says_if_it_may_not(hooks, github, tmp_path):
    hooks.add()
    permissions = {"metadata": "read", "members": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)
    traffic = github.traffic()

    assert "GitHubWebhook" in imported(github, tmp_path / "plain")
    assert [it for it in traffic.requests() if "hooks" in it] == []
    report = imported(github, tmp_path / "all", "--all", token=weak.value)
    assert "  webhooks of api: " in report
    assert "  webhooks of the organisation: " in report
