"""An internal repository is created as one, and is never public on the way."""

import pytest

from controller.github.errors import Refused
from tests.offline.organisation import create_repository


def held(github):
    return github.state()["repositories"].get("api")


def test_it_is_created_internal_by_a_credential_that_may_not_change_visibility(engine, github):
    github.configure(may_change_visibility=False)

    engine.establish(engine.new.repository(visibility="internal", topics=["go"]))

    assert (held(github)["visibility"], held(github)["topics"]) == ("internal", ["go"])


@pytest.mark.parametrize("templated", [False, True])
@pytest.mark.parametrize("host", [{"ignored_fields": ["visibility"]}, {"plan": "team"}])
def test_a_host_without_internal_never_makes_it_public(engine, github, host, templated):
    create_repository(github, "base", is_template=True)
    github.configure(**host)
    template = {"template": {"owner": github.login, "repository": "base"}} if templated else {}
    repository = engine.new.repository(visibility="internal", **template)
    engine.apply(repository)
    [creation] = engine.compare(repository).changes

    if "plan" in host and not templated:
        with pytest.raises(Refused, match="associated with an enterprise"):
            engine.send(repository, creation)
        assert held(github) is None
    else:
        engine.send(repository, creation)
        assert held(github)["visibility"] == "private"


def test_a_refused_visibility_holds_back_nothing_but_archiving(engine, github):
    create_repository(github, "old", private=True)
    github.configure(may_change_visibility=False)
    repository = engine.new.repository("old")
    engine.establish(repository)
    edits = {"name": "api", "description": "New", "topics": ["go"]}
    engine.edit(repository, visibility="internal", archived=True, **edits)

    with pytest.raises(Refused, match="Visibility can't be changed"):
        engine.converge(repository)

    expected = edits | {"visibility": "private", "archived": False}
    assert {name: held(github)[name] for name in expected} == expected
