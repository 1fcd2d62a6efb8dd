"""A kustomization is planned as Kustomize builds it, and can make it fetch or run nothing."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from controller.cli.manifests.kustomize.program import Limits
from controller.cli.manifests.reader import read
from sandbox.tools import tool
from tests.cli.folders import said, save, specs
from tests.support.planning import new, variable

API, CREW = new.repository(visibility="private"), new.team("crew")
BASE = {"base/kustomization.yaml": {"resources": ["all.yaml"]}, "base/all.yaml": (API, CREW)}
TARGET = {"kind": "GitHubRepository"}
OPENED = json.dumps([{"op": "replace", "path": "/spec/visibility", "value": "public"}])
PUBLIC = {"patches": [{"target": TARGET, "patch": OPENED}]}
MERGED = new.repository(visibility="public", description="Café 🚀\u2028")
REPLACEMENT = {
    "source": {"kind": "GitHubTeam", "fieldPath": "spec.name"},
    "targets": [{"select": TARGET, "fieldPaths": ["spec.name"]}],
}
LOCAL = {"config.kubernetes.io/local-config": "true"}


def builtin(kind, **fields):
    return {"apiVersion": "builtin", "kind": kind, "metadata": {"name": "a"}} | fields


def overlay(**fields):
    return BASE | {"org/kustomization.yaml": {"resources": ["../base"]} | fields}


@pytest.fixture
def programs(tmp_path_factory, tmp_path, monkeypatch):
    """The only folder on PATH. It begins empty."""
    real = {name: tool(name) for name in ("kustomize", "kubectl")}
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.chdir(tmp_path)

    def install(name, script=None):
        if script is None:
            (folder / name).symlink_to(real[name])
        else:
            (folder / name).write_text(f"#!{sys.executable}\n{script}")
            (folder / name).chmod(0o755)

    install.real, install.folder = real, folder
    return install


@pytest.fixture
def reading(programs, tmp_path):
    def reading(contents, given="org", **limits):
        save(tmp_path, contents)
        return read([given], "tenant", Limits(**limits))

    return reading


def as_kustomize_builds(programs, folder):
    output = subprocess.check_output([programs.real["kustomize"], "build", folder])
    Path("built.yaml").write_bytes(output)
    return read(["built.yaml"], "tenant")


def meaning(found):
    return specs(found), {ref: each.data for ref, each in found.declared.items()}


PATCHER = builtin("PatchTransformer", target=TARGET, path="patch.json")
COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
BUILT = {
    "a patch in line": overlay(**PUBLIC),
    "a patch in a file": overlay(patches=[{"path": "p.yaml"}]) | {"org/p.yaml": MERGED},
    "an old patch": overlay(patchesStrategicMerge=[yaml.dump(MERGED, allow_unicode=True)]),
    "a field in capitals": overlay(PATCHES=PUBLIC["patches"]),
    "a deletion": overlay(patches=[{"patch": json.dumps(CREW | {"$patch": "delete"})}]),
    "a patch in the base": overlay()
    | {"base/kustomization.yaml": {"resources": ["all.yaml"]} | PUBLIC},
    "a component": overlay(components=["../open"]) | {"open/Kustomization": COMPONENT | PUBLIC},
    "a prefix": overlay(namePrefix="x-", namespace="a"),
    "a replacement": overlay(replacements=[{"path": "r.yaml"}]) | {"org/r.yaml": REPLACEMENT},
    "a label in the spec": overlay(
        labels=[{"pairs": {"description": "a"}, "fields": [{"path": "spec", "create": True}]}]
    ),
    "a transformer": overlay(transformers=["t.yaml"])
    | {"org/t.yaml": PATCHER, "org/patch.json": OPENED},
    "a transformer in line": overlay(transformers=[yaml.dump(PATCHER)])
    | {"org/patch.json": OPENED},
    "a folder of transformers": overlay(transformers=["../edits"])
    | {"edits/kustomization.yaml": {"resources": ["t.yaml"]}, "edits/t.yaml": PATCHER}
    | {"org/patch.json": OPENED},
    "generators": overlay(
        secretGenerator=[{"name": "a", "files": ["in/a.txt", "b=in/a.txt"], "envs": [".env"]}],
        configMapGenerator=[{"name": "b", "literals": ["url=https://example.com/a"]}],
    )
    | {"org/in/a.txt": "one\r\n", "org/.env": "C=two\n"},
}


@pytest.mark.parametrize("layout", BUILT)
def test_a_kustomization_that_edits_is_read_as_kustomize_builds_it(reading, programs, layout):
    (message,) = said(reading(BUILT[layout]))
    assert "neither kustomize nor kubectl is on PATH" in message
    programs("kustomize")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    found, whole = reading({}), reading({}, ".")

    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    assert meaning(found) == meaning(whole) == meaning(as_kustomize_builds(programs, "org"))
    assert meaning(found) != meaning(read(["base/all.yaml"], "tenant"))
    assert found.warnings == []


PLAIN = {
    "a namespace": overlay(namespace="a"),
    "labels": overlay(commonLabels={"a": "b"}, labels=[{"pairs": {"c": "d"}}], patches=[]),
    "a base in two namespaces": overlay(resources=["../a", "../b"])
    | {f"{it}/kustomization.yml": {"bases": ["../base"], "namespace": it} for it in "ab"},
    "local configuration": overlay()
    | {"base/all.yaml": (API, CREW | {"metadata": {"name": "crew", "annotations": LOCAL}})},
}


@pytest.mark.parametrize("given", ["org", "org/kustomization.yaml", "."])
@pytest.mark.parametrize("layout", PLAIN)
def test_one_that_only_lists_means_the_same_without_kustomize(reading, programs, layout, given):
    found = reading(PLAIN[layout] | {"org/old/dropped.yaml": new.team("dropped")}, given)

    assert meaning(found) == meaning(as_kustomize_builds(programs, "org"))
    assert [each.file for each in found.warnings] == ["org/old/dropped.yaml"]


def test_links_are_followed_as_kustomize_follows_them(reading, programs, tmp_path):
    programs("kustomize")
    save(tmp_path, {"deep/org/Kustomization": {"resources": ["../near"]} | PUBLIC} | BASE)
    Path("org").symlink_to("deep/org")
    Path("deep/near").symlink_to("../base")

    assert meaning(reading({})) == meaning(as_kustomize_builds(programs, "org"))


def test_a_patch_that_opens_a_repository_is_in_the_plan(github, plan, programs, tmp_path):
    github.rest("POST", f"/orgs/{github.login}/repos", {"name": "api", "private": True})
    programs("kubectl")
    save(tmp_path / "head", overlay(**PUBLIC) | {"base/all.yaml": API})
    prefixed = {"base/all.yaml": new.repository(meta="i", visibility="private")}
    save(tmp_path / "main", overlay(namePrefix="ap") | prefixed)
    flags = ("-f", tmp_path / "head/org", "--base", tmp_path / "main/org", "--org", github.login)

    result = plan.run(*flags, "-o", "json")

    assert (result.status, [*result.objects]) == (2, ["api"])
    assert result.changes() == {"update repository api": {"visibility": ("private", "public")}}
    (programs.folder / "kubectl").unlink()
    result = plan.run(*flags)
    assert (result.status, result.requests) == (1, [])
    assert result.err.endswith("No plan: 2 errors.\n")


def test_a_mistake_points_at_its_source_and_says_when_a_patch_made_it(reading, programs):
    programs("kustomize")
    team = yaml.dump(CREW | {"apiVersion": "github.com/v1"})
    contents = overlay(
        namePrefix="x-", patches=[{"target": TARGET, "patch": OPENED.replace("public", "open")}]
    )
    text = f"# The API\n{yaml.dump(API)}  wikki: true\n---\n{team}"
    line = {each.split(":")[0].strip(): n for n, each in enumerate(text.splitlines(), 1)}

    found = reading(contents | {"base/all.yaml": text})

    assert {(it.file, it.line, it.field, "builds it" in it.message) for it in found.mistakes} == {
        ("base/all.yaml", line["visibility"], "spec.visibility", True),
        ("base/all.yaml", line["wikki"], "spec.wikki", False),
        ("base/all.yaml", line["apiVersion"], "apiVersion", False),
    }


@pytest.fixture
def server():
    """A port of our own, to which nobody may connect."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            listener.accept()


def places(address):
    """Every field from which Kustomize would fetch `address`."""
    lists = ("resources", "bases", "components", "crds", "configurations", "patchesStrategicMerge")
    for name in (*lists, "generators", "transformers", "validators", "Resources"):
        yield {name: [address]}
    for name in ("patches", "patchesJson6902", "replacements"):
        yield from ({name: [{key: address, "target": TARGET}]} for key in ("path", "PATH"))
    yield {"openapi": {"path": address}}
    sources = [
        {"files": [address]},
        {"files": [f"a={address}"]},
        {"envs": [address]},
        {"env": address},
    ]
    for name in ("configMapGenerator", "secretGenerator"):
        yield from ({name: [{"name": "a"} | each]} for each in sources)
    plugins = [
        *(
            builtin(it, **each)
            for it in ("ConfigMapGenerator", "SecretGenerator")
            for each in sources
        ),
        builtin("PatchTransformer", path=address),
        builtin("PatchJson6902Transformer", path=address),
        builtin("PatchStrategicMergeTransformer", paths=[address]),
        builtin("ReplacementTransformer", replacements=[{"path": address}]),
        builtin("ValueAddTransformer", targetFilePath=address),
    ]
    yield from ({"transformers": [yaml.dump(each)]} for each in plugins)


def test_nothing_remote_is_fetched_from_any_field_at_any_depth(reading, programs, server):
    programs("kustomize")
    for fields in places(f"http://{server}/a/b"):
        found = reading(overlay(**PUBLIC) | {"base/kustomization.yaml": fields})
        assert ["is not fetched" in each for each in said(found)] == [True], fields


@pytest.mark.parametrize(
    "form", ["HTTP://{}/a", "https://{}/a/b", "ssh://git@{}/a/b", "git::http://{}/a/b", "me@{}/a/b"]
)
def test_an_address_is_refused_even_where_a_folder_has_its_name(reading, server, form):
    address = form.format(server)
    local = {os.path.normpath(f"org/{address}/kustomization.yaml"): {"resources": []}}

    (message,) = said(reading(overlay(resources=[address], **PUBLIC) | local))

    assert message.startswith(f"org/kustomization.yaml:2: resources[0]: {address} is not fetched")


EXEC = {"name": "a", "annotations": {"config.kubernetes.io/function": "exec: {path: ./run}"}}
REFUSED = {
    "Helm is not run": overlay(helmCharts=[{"name": "a"}]),
    "plugin HelmChartInflationGenerator is not run": overlay(generators=["g.yaml"])
    | {"org/g.yaml": builtin("HelmChartInflationGenerator")},
    "plugin PatchTransformer is not run": overlay(transformers=["t.yaml"])
    | {"org/t.yaml": PATCHER | {"apiVersion": "a.example/v1", "metadata": EXEC}},
    "edits plugins": overlay(transformers=["edits"])
    | {"org/edits/kustomization.yaml": {"resources": ["t.yaml"]} | PUBLIC}
    | {"org/edits/t.yaml": PATCHER},
    "<< is not the name of a field": overlay(
        transformers=[json.dumps(builtin("PatchTransformer") | {"<<": {"path": "a"}})]
    ),
    "patchs: unknown field; did you mean patches?": overlay(patchs=[]),
    "gone.yaml is not a file": overlay(resources=["gone.yaml"]),
    "../base/all.yaml is outside": overlay(patches=[{"path": "../base/all.yaml"}]),
    ".. is outside": overlay(resources=[".."]),
    "teams has no kustomization": overlay(resources=["teams"]) | {"org/teams/a.yaml": CREW},
    "leads back": overlay() | {"base/kustomization.yaml": {"resources": ["../org"]}},
    "several kustomizations": overlay() | {"org/Kustomization": PUBLIC},
    "must be a list": overlay(resources="all.yaml"),
    "limit of 50 levels": overlay(resources=["../0"])
    | {f"{n}/Kustomization": {"resources": [f"../{n + 1}"]} for n in range(60)},
    "aliases add over the limit": overlay(**PUBLIC)
    | {
        "base/all.yaml": "a0: &a0 x\n"
        + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    },
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_built_safely_is_refused_before_anything_runs(reading, programs, words):
    programs("kustomize", f"open({str(programs.folder / 'ran')!r}, 'w')")

    found = reading(REFUSED[words])

    assert [words in str(each) for each in found.unread] == [True]
    assert not found.declared
    assert not (programs.folder / "ran").exists()


def test_a_link_cannot_bring_in_a_file_from_outside(reading, programs, tmp_path):
    programs("kustomize")
    save(tmp_path, overlay(configMapGenerator=[{"name": "a", "files": ["link"]}]) | {"key": "a"})
    Path("org/link").symlink_to(tmp_path / "key")

    assert ["link is outside the folder" in each for each in said(reading({}))] == [True]


def test_kustomize_gets_no_token_and_no_flag(reading, programs, monkeypatch, tmp_path):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "ANY_OTHER"):
        monkeypatch.setenv(name, "hunter2")
    record = f"json.dump([sys.argv[1:-1], dict(os.environ)], open({str(tmp_path / 'seen')!r}, 'w'))"
    programs("kustomize", f"import json, os, sys\n{record}")
    programs("kubectl")

    reading(overlay(**PUBLIC))

    arguments, environment = json.loads(Path("seen").read_text())
    assert arguments == ["build"]
    assert "hunter2" not in environment.values()


DOUBLING = [{"op": "add", "path": "/spec/a", "value": "a" * 2**18}]
DOUBLING += ({"op": "copy", "from": "/spec", "path": f"/spec/a{n}"} for n in range(40))


@pytest.mark.parametrize(
    ("operations", "limit", "words"),
    [
        (DOUBLING, {"seconds": 0.2}, "over the limit of 0.2 seconds"),
        (DOUBLING[:1], {"output": 1000}, "over the limit of 1,000 bytes"),
        pytest.param(
            DOUBLING,
            {"memory": 2**28, "seconds": 60},
            "Kustomize failed",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limit"),
        ),
    ],
    ids=["time", "output", "memory"],
)
def test_a_build_is_stopped_at_a_limit(reading, programs, operations, limit, words):
    programs("kustomize")
    contents = overlay(patches=[{"target": TARGET, "patch": json.dumps(operations)}])

    assert [words in each for each in said(reading(contents, **limit))] == [True]


def test_kustomizes_error_is_shown_with_the_users_paths(reading, programs, tmp_path):
    programs("kustomize")

    (message,) = said(reading(overlay(components=["../base"], resources=[])))

    assert message.startswith("org/kustomization.yaml: Kustomize failed: accumulating components")
    assert f"for path '{tmp_path}/base'" in message


NAMELESS = {"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "x\nhunter2"}}
LEAKS = {
    "manifest": overlay(patches=[{"patch": yaml.dump(NAMELESS)}]),
    "literal": overlay(secretGenerator=[{"name": "a", "literals": ["hunter2"]}]),
    "plugin": overlay(generators=[yaml.dump(builtin("SecretGenerator", literals=["hunter2"]))]),
    "patch": overlay(patches=[{"patch": "kind: Secret\nstringData:\n  a: hunter2: b\n"}]),
    "target": overlay(patches=[{"target": {"kind": "Secret"}, "patch": "value: hunter2"}]),
}


@pytest.mark.parametrize("layout", LEAKS)
def test_kustomizes_error_does_not_quote_a_secret(reading, programs, layout):
    programs("kustomize")

    (message,) = said(reading(LEAKS[layout]))

    assert "***" in message
    assert "hunter2" not in message


def test_a_value_generated_from_an_encrypted_file_is_not_known(reading, programs):
    programs("kustomize")
    generator = {"name": "values", "envs": ["a.env"], "options": {"disableNameSuffixHash": True}}
    user = variable(API, valueFrom={"secretKeyRef": {"name": "values", "key": "A"}})
    contents = {"base/all.yaml": (API, user), "org/a.env": "A=ENC[AES256_GCM,data:eA==]\n"}

    found = reading(overlay(secretGenerator=[generator]) | contents)

    assert [each.data for each in found.declared.values() if each.is_holder] == [{}]
