"""What takes the running operator: two Secrets that wake one object, and all that it says.

The world fails a test if a sensitive value turns up in a status, an Event or the log.
"""

from tests.support.invariants import check_no_leak
from tests.support.waiting import becomes
from tests.support.world import message


def test_a_hook_from_secrets_is_observed_adopted_rotated_and_deleted(world):
    github, repository = world.github, world.new.repository()
    first, second, theirs, ours, rotated = (world.secret_value() for _ in range(5))
    old, newer = (f"https://me:{it}@chat.example/{it}?key={it}" for it in (first, second))
    address, signing = world.new.source("url", value=old), world.new.source("signing", value=ours)
    hook = world.new.webhook(repository, address, events=["issues"], managementPolicy="Observe")
    world.establish(repository, address, signing)
    config = {"url": old, "secret": theirs}
    github.rest("POST", f"/repos/{github.login}/api/hooks", {"config": config})

    def held():
        hooks = github.state()["repositories"]["api"]["hooks"]
        return [(each["url"], each["secret"], *each["events"]) for each in hooks]

    world.apply(hook)
    drift = world.not_ready(hook, "DriftDetected")["status"]["drift"]
    assert [each["field"] for each in drift] == ["events"]

    world.edit(hook, managementPolicy="Manage", deletionPolicy="Delete")
    assert "spec.secretFrom" in message(world.not_ready(hook, "ChangeRefused"))
    assert held() == [(old, theirs, "push")]

    traffic = world.github_traffic()
    world.edit(hook, secretFrom={"secretKeyRef": {"name": "signing", "key": "value"}})
    world.ready(hook, "WebhookUpdated")
    assert held() == [(old, ours, "issues")]
    world.set_data(address, value=newer)
    becomes(held, [(newer, ours, "issues")])
    world.set_data(signing, value=rotated)
    becomes(held, [(newer, rotated, "issues")])
    assert world.settled_quietly(hook)["status"]["host"] == "chat.example"
    assert len(traffic.writes()) == 3

    world.set_data(address, value=second)
    assert "spec.urlFrom" in message(world.not_ready(hook, "InvalidDesiredState"))

    check_no_leak("the metrics", world.operator.metrics_text(), world.sensitive)

    world.delete(address, signing, hook)
    assert held() == []
