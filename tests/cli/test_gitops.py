"""Where Flux, Argo CD or Helm would apply something else than the files show, there is no plan."""

import pytest
import yaml

from controller.cli.manifests.reader import read
from tests.cli.folders import said, save, specs, unplaced
from tests.support.planning import config_map, edited, new, variable

API, CREW = unplaced(new.repository()), unplaced(new.team("crew"))
ORG = {"org/api.yaml": API}
UNRELATED = {"annotations": {"github.k8sready.com/unrelated": "true"}}
OF_OURS = [{"target": {"kind": "GitHubRepository"}, "patch": "[]"}]
OF_OTHERS = [{"target": {"kind": "Deployment"}, "patch": "[]"}, {"patch": "kind: Service\n"}]
SUBSTITUTE = {"substitute": {"A": "b"}}
WEB = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "${A}"}}
TEMPLATE = yaml.dump(edited(CREW, description="{{ .Values.text }}"))
CHART = {"charts/a/Chart.yaml": "name: a\n", "charts/a/templates/team.yaml": TEMPLATE}
OTHER_CHART = CHART | {"charts/a/templates/team.yaml": "kind: Service\nspec: {{ .Values.a }}\n"}


def manifest(api_version, kind, spec, name="sync", **metadata):
    head = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name} | metadata}
    return head | {"spec": spec}


def flux(path="./org", metadata=(), **spec):
    group = "kustomize.toolkit.fluxcd.io/v1"
    return manifest(group, "Kustomization", {"path": path} | spec, **dict(metadata))


def release(chart, source="HelmRepository", metadata=(), **spec):
    spec["chart"] = {"spec": {"chart": chart, "sourceRef": {"kind": source}}}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", spec, **dict(metadata))


def argo(path="org", namespace="", **source):
    spec = {"source": {"path": path} | source, "destination": {"namespace": namespace}}
    return manifest("argoproj.io/v1alpha1", "Application", spec)


def beside(*manifests):
    return ORG | {"org/sync.yaml": manifests}


@pytest.fixture
def reading(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()

    def reading(contents, given="org"):
        save(tmp_path, contents)
        return read([given], "tenant")

    return reading


LISTS_TWO = {"org/kustomization.yaml": {"resources": ["api.yaml", "sync.yaml"]}}
SEVERAL = {"sources": [{"ref": "values"}, {"path": "org", "kustomize": {"namePrefix": "a"}}]}
UNKNOWN = {
    "Flux patches": (beside(flux(patches=OF_OURS)), "spec.patches[0]"),
    "a patch by pattern": (
        beside(flux(patches=[{"target": {"kind": "Git.*"}}])),
        "spec.patches[0]",
    ),
    "a patch by name": (beside(flux(patches=[{"patch": yaml.dump(API)}])), "spec.patches[0]"),
    "Flux components": (beside(flux(components=["../a"])), "spec.components"),
    "a prefix from the root": (beside(flux("./", namePrefix="a")), "spec.namePrefix"),
    "a path that is not found": (beside(flux("./moved", patches=OF_OURS)), "spec.patches[0]"),
    "a mark that is untrue": (beside(flux(metadata=UNRELATED, patches=OF_OURS)), "spec.patches[0]"),
    "an unlisted Flux object": (
        beside(flux(patches=OF_OURS)) | {"org/kustomization.yaml": {"resources": ["api.yaml"]}},
        "spec.patches[0]",
    ),
    "a patch of what applies ours": (
        beside(flux())
        | {"org/top.yaml": flux(patches=[{"target": {"kind": "Kustomization"}, "patch": "[]"}])},
        "spec.patches[0]",
    ),
    "substitution": (
        beside(flux(postBuild=SUBSTITUTE), edited(CREW, description="${A}")),
        "spec.postBuild",
    ),
    "substitution in a source": (
        beside(
            flux(postBuild=SUBSTITUTE),
            unplaced(config_map("values", a="${A}")),
            unplaced(variable(API, valueFrom={"configMapKeyRef": {"name": "values", "key": "a"}})),
        ),
        "spec.postBuild",
    ),
    "an unlisted folder": (
        beside(flux("./org/teams")) | LISTS_TWO | {"org/teams/crew.yaml": CREW},
        "spec.path",
    ),
    "a folder elsewhere": (beside(flux("./teams")) | {"teams/crew.yaml": CREW}, "spec.path"),
    "a folder two steps away": (
        beside(flux("./next")) | {"next/a.yaml": flux("teams"), "teams/crew.yaml": CREW},
        "spec.path",
    ),
    "an overlay of these files": (
        beside(flux("./live"))
        | LISTS_TWO
        | {"live/kustomization.yaml": {"resources": ["../org"], "namePrefix": "a"}},
        "spec.path",
    ),
    "two namespaces": (beside(flux(targetNamespace="a"), flux(targetNamespace="b")), "spec.path"),
    "a chart in Git": (
        beside(release("./charts/a", "GitRepository")) | CHART,
        "spec.chart.spec.chart",
    ),
    "a chart by its name": (beside(release("github-teams")), "spec.chart.spec.chart"),
    "a chart by its values": (beside(release("a", values={"repos": []})), "spec.chart.spec.chart"),
    "ours among values": (beside(release("raw", values={"a": [CREW]})), "spec.chart.spec.chart"),
    "a chart among the files": (ORG | {f"org/{name}": it for name, it in CHART.items()}, ""),
    "Argo patches": (
        beside(argo(kustomize={"patches": OF_OURS})),
        "spec.source.kustomize.patches[0]",
    ),
    "an Argo plugin": (beside(argo(plugin={"name": "a"})), "spec.source.plugin"),
    "an Argo filter": (beside(argo(directory={"exclude": "a*"})), "spec.source.directory.exclude"),
    "Argo with a chart": (beside(argo("charts/a")) | CHART, "spec.source.path"),
    "Argo's own file": (beside(argo()) | {"org/.argocd-source.yaml": "{}"}, "spec.source.path"),
    "an ApplicationSet": (
        beside(manifest("argoproj.io/v1alpha1", "ApplicationSet", {"template": {"spec": SEVERAL}})),
        "spec.template.spec.sources[1].kustomize.namePrefix",
    ),
}


@pytest.mark.parametrize("layout", UNKNOWN)
def test_what_only_the_tool_would_know_is_an_error(reading, layout):
    contents, field = UNKNOWN[layout]

    found = reading(contents)

    assert [(it.field, "is not known" in it.message) for it in found.unread] == [(field, True)]


def test_a_template_is_not_read_as_a_manifest_even_by_name(reading):
    (message,) = said(reading(CHART, "charts/a/templates/team.yaml"))
    assert "is part of a Helm chart" in message


CHECKS = [{"apiVersion": API["apiVersion"], "kind": API["kind"], "name": "api"}]
ORDINARY = {
    "Flux points at them": beside(flux(prune=True, healthChecks=CHECKS, decryption={"a": "b"})),
    "Flux points at their kustomization": beside(flux()) | LISTS_TWO,
    "Flux points at the root": beside(flux("./")),
    "Flux patches other kinds": beside(flux(patches=OF_OTHERS), WEB),
    "nothing of ours to substitute": beside(flux(postBuild=SUBSTITUTE), WEB),
    "Flux edits another folder": beside(flux("./web", namePrefix="a", healthChecks=CHECKS))
    | {"web/a.yaml": WEB},
    "marked as another repository's": beside(flux("./a", UNRELATED, namePrefix="a")),
    "a marked chart": beside(release("github-runner", metadata=UNRELATED)),
    "another chart in Git": beside(release("./charts/a", "GitRepository")) | OTHER_CHART,
    "another chart among the files": ORG | {f"org/{name}": it for name, it in OTHER_CHART.items()},
    "Argo points at them": beside(argo(directory={"recurse": True})),
}


@pytest.mark.parametrize("layout", ORDINARY)
def test_a_layout_that_is_applied_as_it_stands_is_planned(reading, layout):
    found = reading(ORDINARY[layout])

    assert [*specs(found)] == ["tenant/api"]
    assert found.warnings == []


def test_a_builds_output_may_hold_the_flux_object_that_points_at_its_source(reading):
    found = reading(beside(flux()) | {"built.yaml": (API, flux())}, "built.yaml")
    assert [*specs(found)] == ["tenant/api"]


def test_what_comes_from_elsewhere_and_shows_no_sign_of_ours_gets_one_warning(reading):
    found = reading(beside(release("github-platform-operator"), release("redis"), flux("./apps")))

    assert [*specs(found)] == ["tenant/api"]
    assert ["2 more like it" in each.message for each in found.warnings] == [True]


@pytest.mark.parametrize(
    ("delivery", "expected"),
    [
        (flux(targetNamespace="a"), {"a/api", "a/platform"}),
        (argo(kustomize={"namespace": "a"}), {"a/api", "a/platform"}),
        (argo(namespace="a"), {"a/api", "default/platform"}),
    ],
    ids=["Flux", "Argo's Kustomize", "Argo's destination"],
)
def test_objects_are_planned_in_the_namespace_that_the_tool_gives(reading, delivery, expected):
    assert specs(reading(beside(delivery, new.team()))).keys() == expected


def test_the_headline_says_that_there_is_no_plan_also_for_the_base(github, plan, tmp_path):
    save(tmp_path / "head", beside(flux()))
    save(tmp_path / "main", beside(flux(patches=OF_OURS)))
    flags = ("-f", tmp_path / "head/org", "--org", github.login, "-o", "markdown")
    assert plan.run(*flags).status == 2

    result = plan.run(*flags, "--base", tmp_path / "main/org")

    assert (result.status, result.requests) == (1, [])
    assert result.out.startswith("### No plan")
    assert "main/org/sync.yaml:8: spec.patches[0]: Flux may change" in result.out
