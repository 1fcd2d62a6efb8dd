"""What takes the running operator: being woken by a Secret, and edits of two writes each."""

from tests.kinds.deploy_key.keys import fingerprint, private_key, public_key
from tests.support.waiting import becomes
from tests.support.world import message


def test_a_key_from_a_secret_is_observed_adopted_replaced_and_revoked(world):
    github, repository = world.github, world.new.repository()
    first, second = (public_key(github.login, n) for n in range(2))
    path = f"/repos/{github.login}/api/keys"
    source = world.new.source("flux", value=first)
    flux = world.new.deploy_key(repository, source, managementPolicy="Observe")
    world.establish(repository, source)
    github.rest("POST", path, {"key": first, "title": "flux", "read_only": False})

    def held():
        return [(each["key"], each["title"], each["read_only"]) for each in github.find(path)]

    world.apply(flux)
    drift = world.not_ready(flux, "DriftDetected")["status"]["drift"]
    assert [(it["action"], it.get("field")) for it in drift] == [
        ("delete", None),
        ("update", "readOnly"),
    ]
    assert held() == [(first, "flux", False)]

    world.edit(flux, managementPolicy="Manage", deletionPolicy="Revoke")
    world.ready(flux, "DeployKeyUpdated")
    assert held() == [(first, "flux", True)]

    world.edit(flux, title="Flux CD")
    world.ready(flux, "DeployKeyUpdated")
    assert held() == [(first, "Flux CD", True)]

    traffic = world.github_traffic()
    world.set_data(source, value=second)
    becomes(held, [(second, "Flux CD", True)])
    status = world.settled_quietly(flux)["status"]
    assert [write.split()[0] for write in traffic.writes()] == ["POST", "DELETE"]
    assert (status["fingerprint"], status["keyID"]) == (
        fingerprint(second),
        github.find(path)[0]["id"],
    )
    assert not {"replacedFingerprints", "pendingCreate"} & status.keys()
    assert [each["reason"] for each in world.events(flux) if each["type"] == "Warning"] in (
        [],
        ["DriftDetected"],
    )

    private = private_key(github.login)
    world.sensitive.update({private, *private.splitlines()[1:-1]})
    world.set_data(source, value=private)
    assert "private key" in message(world.not_ready(flux, "InvalidDesiredState"))
    assert held() == [(second, "Flux CD", True)]

    world.delete(source, flux)
    assert held() == []
