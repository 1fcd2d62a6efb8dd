"""Reading takes work in proportion to the input, or the input is refused at once."""

import json
import sys
import tracemalloc
from difflib import SequenceMatcher

import pytest
import yaml

from controller.cli.manifests.reader import read
from sandbox.manager import API_VERSION
from tests.cli.folders import said, save
from tests.support.planning import new

TEAM = f"apiVersion: {API_VERSION}\nkind: GitHubTeam\nmetadata: {{name: a}}\nspec:\n  name: a\n"
BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
BUILT = {"resources": ["all.yaml"], "namePrefix": "a-"}


@pytest.fixture
def kustomize(tmp_path, monkeypatch):
    """A program that prints the folder's `out.json`, and leaves a mark that it was run."""
    program = tmp_path / "bin" / "kustomize"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\n: >{tmp_path}/ran\nexec /bin/cat {tmp_path}/out.json\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.chdir(tmp_path)


def work(folder, *, allocations):
    """The calls that reading makes. With `allocations`, each 100 bytes count as one more."""
    total = 0

    def count(*_):
        nonlocal total
        current, peak = tracemalloc.get_traced_memory()
        tracemalloc.reset_peak()
        total += 1 + min(peak - current, 2**20) / 100  # a file is read into a huge buffer

    if allocations:
        tracemalloc.start()
    sys.setprofile(count)
    try:
        said(read([folder], "default"))
    finally:
        sys.setprofile(None)
        tracemalloc.stop()
    return total


def flux(name, **spec):
    kind = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization"}
    return kind | {"metadata": {"name": name}, "spec": spec}


def teams(size):
    return tuple(new.team(f"team-{n}") for n in range(size))


def merges(size, _):
    return {
        "a.yaml": TEAM + "status:\n" + "".join(f"  <<: {{k{n}: 1}}\n" for n in range(size * 40))
    }


def one_long_merge(size, _):
    listed = ", ".join(f"{{k{n}: 1}}" for n in range(size * 40))
    return {"a.yaml": f"{TEAM}status: {{<<: [{listed}]}}\n"}


def faults_under_a_long_key(size, _):
    repeats = "".join(f"    k{n}: 1\n    k{n}: 1\n" for n in range(size * 5))
    return {"a.yaml": f"{TEAM}status:\n  ? {'k' * size * 1000}\n  :\n{repeats}"}


def a_file_listed_again_and_again(size, folder):
    (folder.parent / "out.json").write_text("")
    return {
        "kustomization.yaml": BUILT | {"resources": ["all.yaml"] * size},
        "all.yaml": teams(size),
    }


def renamed_by_kustomize(size, folder):
    origin = {"config.kubernetes.io/origin": "path: all.yaml"}
    built = (
        each | {"metadata": {"name": f"a-{each['metadata']['name']}", "annotations": origin}}
        for each in teams(size)
    )
    (folder.parent / "out.json").write_text("\n".join(map(json.dumps, built)))
    return {"kustomization.yaml": BUILT, "all.yaml": teams(size)}


def deliveries(size, folder):
    apps = tuple(flux(f"app-{n}", path=f"{folder.name}/{n}") for n in range(size))
    return {"flux.yaml": apps} | {f"{n}/a.yaml": each for n, each in enumerate(teams(size))}


COPYING = merges, one_long_merge, faults_under_a_long_key
LOOPING = a_file_listed_again_and_again, renamed_by_kustomize, deliveries


@pytest.mark.parametrize("layout", COPYING + LOOPING)
def test_four_times_the_input_takes_about_four_times_the_work(kustomize, tmp_path, layout):
    costs = []
    for index, size in enumerate((2, 20, 80)):  # The first fills the caches.
        save(tmp_path / f"org-{index}", layout(size, tmp_path / f"org-{index}"))
        costs.append(work(f"org-{index}", allocations=layout in COPYING))
    assert costs[2] < 4.5 * costs[1]


def test_the_right_one_of_many_like_names_is_suggested(kustomize, tmp_path):
    child = new.team("child", parentTeamRef={"name": "teem-123"})
    save(tmp_path, {"org/a.yaml": (*teams(300), child)})
    [message] = said(read(["org"], "default"))
    assert message.endswith("did you mean default/team-123?")


def test_a_suggestion_compares_in_full_with_few_of_the_names(kustomize, tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr(SequenceMatcher, "ratio", lambda matcher: compared.append(matcher.a) or 0)
    save(tmp_path, {"org/a.yaml": (*teams(300), new.team("a", parentTeamRef={"name": "teem-123"}))})
    read(["org"], "default")
    assert 0 < sum(each.startswith("default/") for each in compared) <= 40


def test_of_an_objects_mistakes_a_hundred_are_named_and_the_rest_counted(kustomize, tmp_path):
    save(tmp_path, {"org/a.yaml": TEAM + "".join(f"  k{n}: 1\n" for n in range(500))})
    messages = said(read(["org"], "default"))
    assert len(messages) == 101
    assert messages[0] == "org/a.yaml:1: has 400 more mistakes"


def overlays(count, **fields):
    listing = {"org/kustomization.yaml": {"resources": [f"../{n}" for n in range(count)]} | fields}
    return listing | {
        f"{n}/kustomization.yaml": {"resources": ["../base"], "namespace": f"n{n}"}
        for n in range(count)
    }


def built(**fields):
    return {"org/kustomization.yaml": BUILT | fields, "org/all.yaml": TEAM}


BASE = {
    "base/kustomization.yaml": {"resources": ["all.yaml"]},
    "base/all.yaml": f"{TEAM}status: [&a [{'1,' * 500}], {'*a,' * 500}]\n",
}
PLUGIN = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "a"}}
DIAMONDS = {
    f"{side}{n}/kustomization.yaml": {"resources": [f"../a{n + 1}", f"../b{n + 1}"] * (n < 40)}
    for n in range(41)
    for side in "ab"
}
REPEATED, ALIASED = "kustomizations repeat over the limit", "aliases add over the limit"
REFUSED = {
    "a large base in many namespaces": (BASE | overlays(20), REPEATED),
    "the same, to be built": (BASE | overlays(20, namePrefix="a-"), REPEATED),
    "bases that double at each level": (DIAMONDS | built(resources=["../a0"]), REPEATED),
    "a large plugin, listed often": (
        built(transformers=["p.yaml"] * 200) | {"org/p.yaml": PLUGIN | {"patch": "x" * 2**20}},
        REPEATED,
    ),
    "aliases in a patch": (built(patches=[{"path": "p.yaml"}]) | {"org/p.yaml": BOMB}, ALIASED),
    "aliases in a patch in line": (built(patches=[{"patch": BOMB}]), ALIASED),
    "aliases in a plugin's patch": (
        built(transformers=[yaml.dump(PLUGIN | {"patch": BOMB})]),
        ALIASED,
    ),
    "directives": (
        {"org/a.yaml": "".join(f"%TAG !a{n}! b\n" for n in range(101))},
        "over the limit of 100 directives",
    ),
    "many patches of many objects": (
        {
            "org/flux.yaml": flux("a", patches=["a"] * 10_000),
            "org/a.yaml": teams(600),
        },
        "over the limit of 5,000,000 comparisons",
    ),
}


@pytest.mark.parametrize(("contents", "limit"), REFUSED.values(), ids=REFUSED)
def test_what_would_multiply_is_refused_before_kustomize_runs(kustomize, tmp_path, contents, limit):
    save(tmp_path, contents)
    [message] = said(read(["org"], "default"))
    assert limit in message
    assert not (tmp_path / "ran").exists()


def test_a_generators_file_is_not_taken_for_yaml(kustomize, tmp_path):
    generator = built(configMapGenerator=[{"name": "a", "files": ["p.yaml"]}])
    save(tmp_path, generator | {"org/p.yaml": BOMB, "out.json": ""})
    assert said(read(["org"], "default")) == []
