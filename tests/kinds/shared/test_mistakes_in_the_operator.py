"""The operator decides as `plan` does: a mistake stops every write, and a doubt is reported."""

from tests.offline.organisation import create_team
from tests.support.waiting import becomes
from tests.support.world import message

COUNT = "required_approving_review_count"


def reviews(**parameters):
    return [{"type": "pull_request", "parameters": parameters}]


def test_mistakes_are_refused_before_any_write_and_doubts_are_in_the_ready_message(world):
    github, new, api = world.github, world.new, world.new.repository()
    github.configure(ruleset_defaults={"secret_scanning": {}})
    create_team(github, "crew")
    world.establish(api)
    traffic = world.github_traffic()
    camel = new.ruleset(api, "camel", rules=reviews(requiredApprovingReviewCount=2))
    quoted = new.ruleset(api, "quoted", rules=reviews(**{COUNT: "2"}), managementPolicy="Observe")
    typo = new.ruleset(api, "typo", rules=[{"type": "pull_requests"}])
    role = new.team_access(api, "crew", permission="wirte")

    world.apply(camel, quoted, typo, role)

    assert f"did you mean {COUNT}?" in message(world.not_ready(camel, "InvalidDesiredState"))
    assert "a whole number" in message(world.not_ready(quoted, "InvalidDesiredState"))
    assert "did you mean pull_request?" in message(world.not_ready(typo, "InvalidDesiredState"))
    assert 'did you mean "write"?' in message(world.not_ready(role, "ReconciliationFailed"))
    assert traffic.writes() == []

    bare = {"refName": {"include": ["main"]}}
    world.edit(typo, rules=[{"type": "secret_scanning"}], conditions=bare)

    said = message(world.ready(typo))
    assert 'warning: spec.conditions.refName.include[0]: "main" matches no branch' in said
    assert '"secret_scanning" is not known here' in said


def test_an_emptied_selection_leaves_nobody_with_a_secret_or_a_variable(world):
    new, api = world.new, world.new.repository()
    source = new.source("source", value=world.secret_value())
    shared = [make(new.organization(api), source) for make in (new.secret, new.variable)]
    world.establish(api, source, *shared)

    def holders():
        held = world.github.state()
        return held["secrets"]["TOKEN"]["repositories"], held["variables"]["REGION"]["repositories"]

    assert holders() == (["api"], ["api"])
    for each in shared:
        world.edit(each, target={"organization": {"selectedRepositoryRefs": []}})

    becomes(holders, ([], []))
    for each in shared:
        assert "no repository has it" in message(world.ready(each))
        world.settled_quietly(each)
