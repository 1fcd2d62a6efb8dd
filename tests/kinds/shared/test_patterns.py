"""Which patterns of refs and of repositories can match nothing."""

import pytest

from controller.kinds.shared.rulesets.patterns import of_refs, of_repositories

MAIN, EVERY = "refs/heads/main", "refs/heads/**/*"


@pytest.mark.parametrize(
    ("target", "pattern", "ending"),
    [
        ("branch", "main", f'did you mean "{MAIN}"?'),
        ("branch", "release/*", 'did you mean "refs/heads/release/*"?'),
        ("branch", "*", 'did you mean "refs/heads/*"?'),
        ("branch", "all", 'did you mean "refs/heads/all"?'),
        ("branch", "heads/main", f'did you mean "{MAIN}"?'),
        ("branch", "refs/head/main", f'did you mean "{MAIN}"?'),
        ("branch", "refs/tags/main", f'did you mean "{MAIN}"?'),
        ("tag", "refs/heads/v*", 'did you mean "refs/tags/v*"?'),
        ("tag", "v*", 'did you mean "refs/tags/v*"?'),
        ("tag", "~DEFAULT_BRANCH", "there is no default one"),
        ("branch", "~default_branch", "did you mean ~DEFAULT_BRANCH?"),
        ("branch", "~DEFAULT-BRANCH", "did you mean ~DEFAULT_BRANCH?"),
        ("branch", "~DEFUALT_BRANCH", "did you mean ~DEFAULT_BRANCH?"),
        ("branch", "~DEFAULT", "did you mean ~DEFAULT_BRANCH?"),
        ("branch", "DEFAULT_BRANCH", "did you mean ~DEFAULT_BRANCH?"),
        ("branch", "refs/heads/~DEFAULT_BRANCH", "did you mean ~DEFAULT_BRANCH?"),
        ("tag", "~all", "did you mean ~ALL?"),
        ("branch", "ALL", "did you mean ~ALL?"),
        ("branch", "", "Git allows no such name"),
        ("branch", "refs/heads/release/", "Git allows no such name"),
        ("branch", "refs/heads/a, refs/heads/b", "Git allows no such name"),
    ],
)
def test_a_pattern_that_matches_nothing_is_named_on_either_side(target, pattern, ending):
    [included] = of_refs(target, [pattern], [], None)
    [excluded] = of_refs(target, ["~ALL"], [pattern], None)

    assert included.startswith("spec.conditions.refName.include[0]: ")
    assert included.endswith(ending)
    assert excluded == included.replace("include[", "exclude[")


@pytest.mark.parametrize(
    ("include", "exclude", "covers_nothing"),
    [
        ([MAIN], [MAIN], True),
        ([MAIN, "~DEFAULT_BRANCH"], ["~ALL"], True),
        (["~ALL"], [EVERY], True),
        (["~DEFAULT_BRANCH"], ["refs/heads/trunk"], True),
        (["refs/heads/release/v*"], ["refs/heads/release/*"], True),
        (["refs/heads/v1", "refs/heads/a/b"], ["refs/heads/v?", "refs/heads/a/**/*"], True),
        (["~ALL"], ["~DEFAULT_BRANCH"], False),
        (["~ALL"], ["refs/heads/*"], False),
        ([MAIN, "refs/heads/next"], [MAIN], False),
        (["refs/heads/v*"], ["refs/heads/v?"], False),
        ([EVERY], ["refs/heads/*/*"], False),
        (["**/main", "refs/*/next", "refs/heads/[^a]*", "refs/**/*"], [], False),
    ],
)
def test_excluding_all_that_is_included(include, exclude, covers_nothing):
    found = list(of_refs("branch", include, exclude, "trunk"))

    assert ["also excluded" in each for each in found] == [True] * covers_nothing


@pytest.mark.parametrize(
    ("include", "exclude", "words"),
    [
        (["~all"], [], "did you mean ~ALL?"),
        (["acme/api"], [], "no owner"),
        (["~ALL"], ["*"], "also excluded"),
        (["svc-*", "API"], ["svc*", "api"], "also excluded"),
        (["~ALL"], ["sandbox-*"], None),
        (["svc-[a-f]*"], ["svc-a*"], None),
    ],
)
def test_patterns_of_repositories(include, exclude, words):
    assert [words in each for each in of_repositories(include, exclude)] == [True] * bool(words)
