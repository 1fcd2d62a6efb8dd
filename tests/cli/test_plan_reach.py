"""A policy's change stays readable in a comment, however many repositories it reaches."""

from controller.api.provenance import Given
from controller.api.references import REPOSITORY, Ref, policy_ref
from controller.cli.plan.markdown import MAX_MARKDOWN, as_markdown
from controller.cli.plan.report import Report
from controller.kube.objects import Key
from controller.lifecycle.change import Difference, Verb
from controller.offline.planning.entries import Entry, Step


def governed(name, *differences):
    steps = (Step(Verb.UPDATE, f"repository {name}", differences),) if differences else ()
    given = (Given(name="baseline", enforced=("features.wiki",)),)
    return Entry(Ref(REPOSITORY, Key("default", name)), steps=steps, repository=name, given=given)


def test_it_loses_names_before_its_values_and_its_exceptions():
    names = [f"a-repository-with-a-rather-long-name-{number}" for number in range(2000)]
    entries = [governed(name, Difference("features.wiki", True, False)) for name in names]
    policy = Entry(policy_ref("baseline"), selected=(*names, "done"))

    text = as_markdown(Report(entries=[policy, *entries, governed("done")]))

    assert "(in 2,000 repositories, by GitHubRepositoryPolicy baseline)" in text
    assert "features.wiki: true -> false" in text
    assert " more\n    except 1 where it is already so:\n      done" in text
    assert "do not fit in a comment" in text
    assert 0.9 * MAX_MARKDOWN < len(text) < 65_536
