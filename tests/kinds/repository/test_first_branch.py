"""The first branch of a repository that the operator has made is renamed, and no other ever is."""

from sandbox.github.effects import Hold
from tests.offline.organisation import create_repository
from tests.support.waiting import PATIENCE
from tests.support.world import message


def branches(world, name):
    held = world.github.state()["repositories"][name]
    return held["default_branch"], sorted(held["branches"])


def test_a_first_branch_is_renamed_once_and_an_adopted_one_never(world):
    github, new = world.github, world.new
    create_repository(github, "adopted", auto_init=True)
    create_repository(github, "base", auto_init=True, is_template=True)
    github.simulator.push(github.org, "base", "docs")
    github.configure(repository_busy=1)
    template = {"owner": github.login, "repository": "base", "includeAllBranches": True}
    made = new.repository("made", autoInit=True, defaultBranch="release/1")
    copied = new.repository("copied", template=template, defaultBranch="trunk")
    chosen = new.repository("chosen", template=template, defaultBranch="docs")
    adopted = new.repository("adopted", autoInit=True, defaultBranch="trunk")

    world.apply(made, copied, chosen, adopted)

    assert not any(
        "firstBranchPending" in world.ready(it)["status"] for it in (made, copied, chosen)
    )
    assert branches(world, "made") == ("release/1", ["release/1"])
    assert branches(world, "copied") == ("trunk", ["docs", "trunk"])
    assert branches(world, "chosen") == ("docs", ["docs", "main"])
    world.edit(made, defaultBranch="later")
    for each in (made, adopted):
        assert "was not found" in message(world.not_ready(each, "ReconciliationFailed"))
    assert branches(world, "made") == ("release/1", ["release/1"])
    assert branches(world, "adopted") == ("main", ["main"])


def test_after_a_crash_it_is_renamed_unless_somebody_has_worked_there(solo):
    github, simulator = solo.github, solo.github.simulator
    names = ("untouched", "committed", "branched", "later")
    made = {it: solo.new.repository(it, autoInit=True, defaultBranch="trunk") for it in names}
    operator = solo.start_operator(timers={"github_timeout": PATIENCE})
    solo.ready(solo.provider)
    for each in made.values():
        hold = github.inject(Hold(applied=True), method="POST", path="/repos$")
        solo.apply(each)
        hold.wait(timeout=PATIENCE / 2)
    operator.kill()
    simulator.clear_faults(github.org)
    simulator.push(github.org, "committed", "main")
    simulator.push(github.org, "branched", "feature")
    # A late push that leaves one branch with one commit, as a forced one does.
    simulator.advance_clock(github.org, 600)
    simulator.push(github.org, "later", "main", force=True)

    solo.start_operator()

    solo.ready(made.pop("untouched"))
    assert branches(solo, "untouched") == ("trunk", ["trunk"])
    for name, each in made.items():
        assert "firstBranchPending" not in solo.not_ready(each, "ReconciliationFailed")["status"]
        assert branches(solo, name)[0] == "main"
