"""GitHub may list an invitation under the role that its custom role builds on."""

from contextlib import closing

import pytest

from controller.lifecycle.problems import Invited
from sandbox.github.effects import Respond
from tests.kinds.engine import Engine


@pytest.fixture
def guest(engine, github):
    github.configure(custom_roles={"Releaser": "write", "Deployer": "write"})
    repository = engine.new.repository()
    engine.establish(repository)
    return engine.new.collaborator(repository, github.outsider(), permission="Releaser")


def writes(engine, manifest):
    """The method of each write that it takes until the invitation is as declared."""
    traffic = engine.github.traffic()
    with pytest.raises(Invited):
        engine.establish(manifest)
    return [each.split()[0] for each in traffic.writes()]


def offered(github):
    [invitation] = github.state()["repositories"]["api"]["invitations"].values()
    return invitation


def with_role(manifest, role):
    return manifest | {"spec": manifest["spec"] | {"permission": role}}


@pytest.mark.parametrize("roles_hidden", [False, True])
def test_there_is_one_mail_even_if_a_crash_loses_the_status(engine, github, guest, roles_hidden):
    if roles_hidden:
        github.inject(Respond(403), path="/custom-repository-roles", times=None)

    assert writes(engine, guest) == ["PUT"]
    assert engine.status(guest)["permission"] == "Releaser"
    with closing(Engine(github)) as restarted:
        restarted.establish(engine.new.repository())
        assert writes(restarted, guest) == []


def test_an_edit_reaches_the_invitation_though_it_reads_the_same(engine, github, guest):
    writes(engine, guest)

    assert writes(engine, with_role(guest, "Deployer")) == ["DELETE", "PUT"]
    assert offered(github)["role"] == "Deployer"
    assert writes(engine, with_role(guest, "push")) == ["PATCH"]
    assert offered(github)["role"] == "write"
    assert writes(engine, guest) == ["DELETE", "PUT"]


def test_an_invitation_that_somebody_raises_is_still_drift(engine, github, guest):
    writes(engine, guest)
    target = f"/repos/{github.login}/api/invitations/{offered(github)['id']}"
    github.rest("PATCH", target, {"permissions": "maintain"})

    assert writes(engine, guest) == ["DELETE", "PUT"]
    assert offered(github)["role"] == "Releaser"
