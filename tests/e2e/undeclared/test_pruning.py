"""What happens to a finding: it is reported, held, approved, cancelled or removed."""

import pytest

from sandbox.github.effects import Respond
from sandbox.kube import ApiError
from tests.e2e.safety.estate import neighbour, reports
from tests.e2e.safety.test_removal_limits import approve, held, limit
from tests.e2e.scale.estate import WEBHOOK_SECRET
from tests.e2e.scale.hooks import Hook
from tests.e2e.undeclared.watched import Watched, findings, found, stages
from tests.support.waiting import becomes
from tests.support.world import message


def decide(world, count, *flags):
    done = approve(world, *flags, "--digest", held(world, count)["digest"])
    assert (done.returncode, done.stderr) == (0, "")


def test_report_names_a_finding_once_and_forgets_it_when_it_is_declared(world):
    api = Watched(world, mode="Report")
    ann, bot = api.grant("ann"), api.grant("Deploy-Bot")
    api.manifest["spec"]["undeclared"]["except"] = {"collaborators": ["*-bot"]}
    traffic = world.github_traffic()

    world.establish(api.manifest)

    assert found(world, api.manifest, ann) == api.look()
    assert api.look()["collections"] == {"collaborators": 1}
    world.event(api.manifest, "Undeclared", f"collaborator {ann}", type="Warning")
    assert [it.get("count", 1) for it in world.events(api.manifest)] == [1]
    world.establish(api.declare(ann))
    assert found(world, api.manifest)["count"] == 0
    world.edit(api.manifest, undeclared=None)
    assert "undeclared" not in world.ready(api.manifest)["status"]
    assert (traffic.writes(), api.logins()) == ([], {ann, bot})


def test_switching_on_holds_what_is_there_and_removes_what_comes_later(world):
    limit(world, delay="0s")
    api = Watched(world)
    before = api.grant("before")

    world.establish(api.manifest)
    digest = held(world, 1)["digest"]
    later = api.grant("later")
    api.look()

    becomes(api.logins, {before})
    world.event(api.manifest, "Pruned", later)
    stages(world, api.manifest, "Held")
    assert held(world, 1)["digest"] == digest
    asked = approve(world, answer="y\n")
    assert f"Prune  {before} from the collaborators of api" in asked.stdout
    becomes(api.logins, set())
    stages(world, api.manifest)
    world.event(world.provider, "RemovalsApproved", "1 removal was approved")
    ledger = world.kube.get(world.provider)["status"]["removalLedger"]
    assert sum(each["count"] for each in ledger["recent"]) == 1


def test_pruning_has_limits_where_the_provider_sets_none_and_deletion_policies_have_none(world):
    api = Watched(world)
    api.grant("before")
    grant = api.declare(world.github.member("leaver"), deletionPolicy="Revoke")
    world.establish(api.manifest, grant)
    held(world, 1)
    later = api.grant("later")

    api.look()
    world.delete(grant)

    stages(world, api.manifest, "Held", "Pending")
    assert later in api.logins()
    assert grant["spec"]["username"] not in api.logins()


def test_a_cancelled_finding_stays_until_it_is_approved_afresh(world):
    limit(world, delay="0s")
    api = Watched(world)
    ann = api.grant("ann")
    world.establish(api.manifest)

    decide(world, 1, "--cancel")
    stages(world, api.manifest, "Cancelled")
    api.grant("later")
    world.edit(api.manifest, description="an edit is no request")
    world.ready(api.manifest, "RepositoryUpdated")

    becomes(api.logins, {ann})
    found(world, api.manifest, ann)
    held(world, 0)
    api.look()
    decide(world, 1)
    becomes(api.logins, set())


def test_dropping_an_exception_is_like_switching_on(world):
    api = Watched.armed(world)
    world.edit(api.manifest, undeclared={"except": {"collaborators": ["*-bot"]}})
    world.ready(api.manifest)
    bot = api.grant("ci-bot")

    world.edit(api.manifest, undeclared={"except": None})

    held(world, 1)
    assert api.logins() == {bot}


def test_a_webhook_has_an_intruder_removed_long_before_the_next_check(solo):
    hook, secret = Hook(), solo.new.source("hook", secret=WEBHOOK_SECRET)
    solo.start_operator(hook.flag, timers={"drift_interval": 3600}).wait_ready()
    solo.apply(secret)
    key = {"namespace": solo.namespace, "name": "hook", "key": "secret"}
    solo.edit(solo.provider, webhookSecretRef=key)
    api = Watched.armed(solo, delay="1s")
    solo.github.simulator.set_webhook(solo.github.org, hook.url, WEBHOOK_SECRET)

    intruder = api.grant("intruder")

    solo.event(api.manifest, "Pruned", intruder)
    assert api.logins() == set()


def test_a_leavers_access_goes_with_their_manifest(world):
    api = Watched.armed(world)
    grant = api.declare(world.github.member("leaver"))
    world.establish(grant)

    world.delete(grant)

    becomes(api.logins, set())


def test_a_deleted_folder_is_held_whole_though_each_repository_finds_its_own(world):
    limit(world, limit=3, delay="1s")
    login = world.github.member("ann")
    watched = [Watched(world, f"r{number}") for number in range(4)]
    grants = [each.declare(login) for each in watched]
    world.establish(*(each.manifest for each in watched), *grants)
    traffic = world.github_traffic()

    with world.github.inject(Respond(502), path="/r3/invitations", times=None) as failing:
        world.delete(*grants)
        failing.wait(hits=4)
        for each in watched[:3]:
            stages(world, each.manifest, "Pending")
    world.request_pass(watched[3].manifest)

    held(world, 4)
    assert traffic.writes() == []


def test_what_a_cancelled_deletion_leaves_is_not_pruned_without_approval(world):
    api = Watched.armed(world, limit=0)
    ann = world.github.member("ann")
    grant = api.declare(ann, deletionPolicy="Revoke")
    world.establish(grant)
    world.kube.delete(grant)
    held(world, 1)
    limit(world, limit=25)

    decide(world, 1, "--cancel")
    world.gone(grant)

    assert stages(world, api.manifest, "Held")["removals"][0]["needsApproval"]
    assert api.logins() == {ann}


def test_a_hold_outlasts_a_restart_a_rename_and_a_list_that_cannot_be_read(solo):
    first = solo.start_operator()
    limit(solo, delay="0s")
    api = Watched(solo)
    ann = api.grant("ann")
    solo.establish(api.manifest)
    digest = held(solo, 1)["digest"]
    first.stop()
    solo.github.simulator.rename_user(ann, f"{ann}-2")
    solo.start_operator()

    with solo.github.inject(Respond(403), path="/invitations", times=None):
        assert "collaborators" in api.look()["unread"]
        assert "cannot tell what is undeclared" in message(solo.ready(api.manifest))
    api.look()

    assert held(solo, 1)["digest"] == digest
    assert api.logins() == {f"{ann}-2"}


def test_an_object_that_comes_back_with_its_status_is_not_armed(world):
    api = Watched.armed(world)
    status = world.kube.get(api.manifest)["status"]
    world.delete(api.manifest)
    ann = api.grant("ann")

    api.manifest["spec"]["suspended"] = True
    world.apply(api.manifest)
    world.not_ready(api.manifest, "ReconciliationSuspended")
    kept = {name: status[name] for name in ("undeclared", "repositoryId", "name") if name in status}
    world.kube.patch(api.manifest, {"status": kept}, "status")
    world.resume(api.manifest)

    held(world, 1)
    assert api.logins() == {ann}


@pytest.mark.parametrize(
    ("spec", "why"),
    [({"managementPolicy": "Observe"}, "only observed"), ({"archived": True}, "archived")],
    ids=["observed", "archived"],
)
def test_remove_only_reports(world, spec, why):
    api = Watched.armed(world)
    ann = api.grant("ann")

    world.edit(api.manifest, **spec)

    seen = found(world, api.manifest, ann)
    assert why in seen["items"][0]["kept"]
    assert not seen.keys() & {"removals", "armed"}
    assert api.logins() == {ann}


def test_a_refusal_is_reported_once_and_not_tried_again(world):
    api = Watched.armed(world)
    api.grant("ann")
    traffic = world.github_traffic()

    with world.github.inject(Respond(403), method="DELETE", times=None):
        api.look()
        stages(world, api.manifest, "Refused")
        world.edit(api.manifest, description="another sweep")
        world.ready(api.manifest, "RepositoryUpdated")

    world.event(api.manifest, "PruningRefused", type="Warning")
    assert len([each for each in traffic.writes() if "DELETE" in each]) == 1


def test_an_object_protects_without_its_parent_and_only_if_it_is_admitted(world):
    api = Watched.armed(world)
    friend, stranger = neighbour(world), neighbour(world, "c")
    world.edit(world.provider, access=[{"namespaces": [world.namespace, friend.namespace]}])
    world.ready(world.provider)
    ann, bob = world.github.member("ann"), world.github.member("bob")
    for tenant, login in ((friend, ann), (stranger, bob)):
        waiting = tenant.new.collaborator(tenant.new.repository(), login)
        tenant.apply(waiting)
        tenant.not_ready(waiting)

    api.grant("ann"), api.grant("bob")
    api.look()

    becomes(api.logins, {ann})
    found(world, api.manifest)


def test_a_tenant_needs_a_rule_for_the_kind_that_it_would_remove(world):
    rule = {"namespaces": [world.namespace], "kinds": ["GitHubRepository"]}
    world.edit(world.provider, access=[rule])
    api = Watched(world)
    api.grant("ann")

    world.apply(api.manifest)

    stored = reports(world, api.manifest, "AccessDenied", saying="GitHubRepositoryCollaborator")
    assert findings(stored)["count"] == 0
    assert not findings(stored).keys() & {"removals", "armed"}


def test_a_declared_grant_is_put_back_before_the_one_made_by_hand_goes(world):
    api = Watched.armed(world)
    ann, team = world.github.member("ann"), world.new.team()
    grant = world.new.team_access(api.manifest, "platform")
    world.establish(team, world.new.membership(team, ann), grant)
    world.github.rest("DELETE", f"/orgs/{world.github.login}/teams/platform/memberships/{ann}")
    api.grant("ann")
    traffic = world.github_traffic()

    api.look()

    becomes(api.logins, set())
    assert [each.split()[0] for each in traffic.writes()] == ["PUT", "DELETE"]


def test_a_misspelt_exception_is_refused(world):
    manifest = world.new.repository(undeclared={"except": {"colaborators": ["*-bot"]}})

    with pytest.raises(ApiError, match="each key must be one of"):
        world.apply(manifest)
