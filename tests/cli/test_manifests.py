"""Files as people save them give the same objects, and every mistake is named with its place."""

import codecs
import json
import os
import subprocess

import pytest
import yaml

from controller.cli.manifests import documents, files
from controller.cli.manifests.reader import read
from sandbox.kube import ApiError
from sandbox.manager import API_VERSION, CHECKOUT, load_manifests
from sandbox.tools import tool
from tests.cli.folders import said, save
from tests.support.manifests import Manifests
from tests.support.planning import edited, new, variable

EXAMPLES = CHECKOUT / "manifests" / "examples"
OBJECTS = [
    it for path in sorted(EXAMPLES.glob("*.yaml")) for it in load_manifests(path.read_text())
]
OBJECTS.append(new.team("crew", description='Café 🚀 "a/b"\u2028'))
PLAIN = yaml.dump_all(OBJECTS, allow_unicode=True)
TEAM = (
    f"apiVersion: {API_VERSION}\nkind: GitHubTeam\nmetadata:\n  name: crew\nspec:\n  name: crew\n"
)
SERVER_SET = {"uid": "1", "generation": 7, "creationTimestamp": None, "managedFields": [{}]}


@pytest.fixture
def reading(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def reading(content):
        (tmp_path / "a.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read(["a.yaml"], "default")

    return reading


def meaning(found):
    assert said(found) == []
    return {ref: (each.obj, each.data) for ref, each in found.declared.items()}


def listed(items):
    return {"apiVersion": "v1", "kind": "List", "items": items}


def as_stored(obj):
    status = {"teamId": 5, "repositoryId": 6, "futureField": 1}
    return obj | {
        "metadata": obj["metadata"] | SERVER_SET | {"namespace": "default"},
        "status": status,
    }


SAVED = {
    "a byte-order mark": codecs.BOM_UTF8 + PLAIN.encode(),
    "joined files with marks": "\ufeff" + PLAIN.replace("---\n", "---\n\ufeff"),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "UTF-16 from PowerShell": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "comments and empty documents": "---\n" + PLAIN.replace("---\n", "--- # a\n# b\n---\n") + "---",
    "document end markers": yaml.dump_all(OBJECTS, explicit_end=True),
    "flow style": "---\n".join(yaml.dump(it, default_flow_style=True) for it in OBJECTS),
    "a JSON list, with tabs": json.dumps(listed(OBJECTS), indent="\t").replace("/", "\\/"),
    "JSON objects in a row": "".join(json.dumps(it, ensure_ascii=False) for it in OBJECTS),
    "nested lists": yaml.dump(listed([listed(OBJECTS[:3]), *OBJECTS[3:], listed([])])),
    "kubectl get": yaml.dump(listed([*map(as_stored, OBJECTS)])),
    "everything twice": PLAIN + "---\n" + PLAIN,
    "other kinds": PLAIN + "---\napiVersion: other.example/v1\nkind: GitHubTeam\na: 1\na: 2\n",
    "nulls": yaml.dump_all(edited(it, suspended=None) if "spec" in it else it for it in OBJECTS),
}


@pytest.mark.parametrize("form", SAVED)
def test_how_a_file_is_saved_makes_no_difference(reading, form):
    expected = meaning(reading(PLAIN))
    assert len(expected) == len(OBJECTS)
    assert meaning(reading(SAVED[form])) == expected


def test_scalars_anchors_and_merges_mean_what_they_do_to_kubectl(reading, tmp_path):
    scalars = """y N yes yEs on Off true tRUE ~ Null nULL 010 08 0o17 0x1F 0X1f -0b11 0x 1_000 _1
    1_ +1 -0 1e3 1E+3 1.0 1. .5 +.5 ._5 1_0.5 0.25 1:30 2024-01-02 2024-01-02T03:04:05Z = << 1e999
    1.2.3 9223372036854775807 'no' "1" """.split()  # noqa: SIM905
    scalars += ["", "!!str 1", '!!int "1"', "!!float 1", "!!binary aGk=", "!own 1", "! 1"]
    lines = [f"k{n}: {text}" for n, text in enumerate(scalars)]
    lines += ["on: a", "010: b", "1.5: c", "first: &x {a: 1, b: 2}", "again: &y {a: 3}"]
    lines += [
        "late: {a: 0, <<: *x, b: 9}",
        "both: {<<: [*y, *x]}",
        "text: >-\n        a\n        b",
    ]
    head = yaml.dump(new.ruleset(new.repository(), rules=None)).replace("  rules: null\n", "")
    rules = "  rules:\n  - type: any\n    parameters:\n" + "".join(f"      {it}\n" for it in lines)

    (ruleset,) = reading(head + rules).ours

    command = [tool("kubectl"), "label", "--local", "-f", tmp_path / "a.yaml", "a=b", "-o", "json"]
    theirs = json.loads(subprocess.check_output(command, env={"KUBECONFIG": os.devnull}))
    expected = theirs["spec"]["rules"][0]["parameters"]
    assert len(expected) == len(lines)
    ours = ruleset.obj.spec.rules[0].parameters
    assert json.dumps(ours, sort_keys=True) == json.dumps(expected, sort_keys=True)


def mutations(value):
    """`value` with one thing in it removed, repeated, added or replaced."""
    yield from (None, "", "Odd value\n", 0, -1, 50_000, 1.5, True, [], {})
    if isinstance(value, dict):
        yield value | {"surplus": "a"}
        for name, inner in value.items():
            yield {other: kept for other, kept in value.items() if other != name}
            yield from (value | {name: each} for each in mutations(inner))
    elif isinstance(value, list):
        yield value * 2
        yield from ([each, *value[1:]] for each in mutations(value[0]))


def test_it_refuses_exactly_what_the_api_server_does(reading, shared_stage):
    make = Manifests("default", "default")
    repository, source = make.repository(), make.source("values")
    samples = (
        make.repository(topics=["a"], template={"owner": "a", "repository": "b"}, autoInit=None),
        make.ruleset(repository, bypassActors=[{"actorType": "Team", "teamSlug": "a"}]),
        make.environment(repository, waitTimer=1, reviewers=[{"username": "a"}]),
        make.variable(make.organization(repository), source),
    )
    verdicts = set()
    for sample in samples:
        edits = [{"spec": each} for each in mutations(sample["spec"]) if each is not None]
        for name in ("Upper", "a_b", "a.b", "-a", 1, "a" * 254):
            edits.append({"metadata": sample["metadata"] | {"name": name}})
        for manifest in (sample | edit for edit in edits):
            try:
                shared_stage.cluster.client.create(manifest, dryRun="All", fieldValidation="Strict")
                refusal = None
            except ApiError as error:
                refusal = error.message
            found = reading(json.dumps(manifest))
            assert bool(found.ours) == (refusal is None), (manifest, refusal, said(found))
            assert found.ours or found.mistakes
            verdicts.add(refusal is None)
    assert verdicts == {True, False}


def test_every_mistake_is_reported_in_one_run_with_its_place(reading):
    repository = f"apiVersion: {API_VERSION}\nkind: GitHubRepository\nmetadata: {{name: api}}\n"
    parts = (
        TEAM + "  privcy: closed\n  description: no\n  name: again\n",
        "a: [\n",
        repository + "spec:\n  name: a b\n  wiki: true\n",
        repository.replace("api}", "Web}") + "spec:\n  nmae: web\n  visibility: Public\n",
        TEAM.replace("GitHubTeam", "GithubTaem"),
        TEAM.replace("k8sready", "k8sredy").replace("crew", "other"),
    )
    assert said(reading("---\n".join(parts))) == [
        "a.yaml:7: spec.privcy: unknown field; did you mean privacy?",
        "a.yaml:8: spec.description: must be text, and YAML reads this as true or false; "
        "put it in quotes",
        "a.yaml:9: spec.name: is given twice, first on line 6",
        "a.yaml:12: is not valid YAML: did not find expected node content",
        "a.yaml:17: spec.name: use 1 to 100 letters, digits, '.', '_' and '-'",
        "a.yaml:18: spec.wiki: unknown field; it belongs under features",
        "a.yaml:22: metadata.name: use lower-case letters, digits, '-' and '.', with a letter or "
        "digit at each end",
        "a.yaml:24: spec.nmae: unknown field; did you mean name?",
        "a.yaml:25: spec.visibility: must be one of internal, private, public; "
        "did you mean public?",
        "a.yaml:28: kind: unknown kind; did you mean GitHubTeam?",
        f"a.yaml:34: apiVersion: use {API_VERSION}",
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TEAM + "\tprivacy: closed\n", "indent with spaces"),
        (TEAM.replace("kind: ", "kind:\xa0"), "no-break space"),
        ("```yaml\n" + TEAM, "remove the Markdown fence"),
        (TEAM + TEAM, "a.yaml:7: apiVersion: is given twice; is a --- missing"),
        (TEAM + "---\n" + TEAM + "  privacy: secret\n", "is declared otherwise at a.yaml:1"),
        (TEAM + "  description: {{ .Values.a }}\n", "a.yaml:7: a key is not plain text"),
        (TEAM + "  description: .inf\n", "a.yaml:7: JSON has no infinity"),
        (TEAM + "  description: \x1b\n", "a.yaml:7: holds a control character"),
        (TEAM + "  description: &a [*a]\n", "a.yaml:7: an alias has no finished anchor"),
        (
            TEAM + "  parentTeamRef: {name: crw}\n",
            "not among the files; did you mean default/crew?",
        ),
        (TEAM.encode() + b"  description: caf\xe9\n", "a.yaml:7: is not Unicode text"),
        (TEAM.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (TEAM.partition("spec")[0], "a.yaml:1: spec: is required"),
        ("just words\n", "is not a Kubernetes object"),
        (json.dumps(new.team(privacy=1), indent=1), "a.yaml:11: spec.privacy: must be text"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_is_named(reading, content, expected):
    (message,) = said(reading(content))
    assert expected in message


SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: values}\n"
USER = yaml.dump(new.secret(new.organization(), new.source("values"))) + "---\n"


def test_string_data_overrides_data_and_an_encrypted_secret_has_none(reading):
    text = SECRET + "data: {a: b25l, b: b25l}\nstringData: {b: two, c: }\n"
    assert [it.data for it in reading(text).declared.values()] == [
        {"a": b"one", "b": b"two", "c": b""}
    ]
    encrypted = reading(USER + SECRET + "data: {value: 'ENC[AES256_GCM]'}\nsops: {}\n")
    assert [data for _, data in meaning(encrypted).values()] == [{}, {}]


@pytest.mark.parametrize(
    "body",
    [
        "data: {value: 31337%}",
        "data: 31337",
        "stringData: {value: 31337}",
        "stringData: {31337: [a]}",
        "stringData: {31337: a, 31337: b}",
        "stringData: {value: *31337}",
        "stringData: {value: !!int a31337}",
        'stringData: {value: "31337}',
        "stringData:\n  value: 31337: a",
    ],
)
def test_a_mistake_in_a_secret_does_not_quote_it(reading, body):
    (message,) = said(reading(USER + SECRET + body + "\n"))
    assert "31337" not in message


def test_a_secret_that_nothing_draws_on_may_be_unfinished(reading):
    assert said(reading(TEAM + "---\n" + SECRET + "data: {value: '${LATER}'}\n")) == []


def test_a_misspelt_list_is_not_passed_over(tmp_path):
    listing = {"apiVersion": "v1", "kind": "list", "items": [new.repository()]}
    save(tmp_path, {"list.json": json.dumps(listing)})

    assert [each.field for each in read([str(tmp_path)], "tenant").mistakes] == ["kind"]


def test_a_folder_is_read_at_any_depth_and_other_files_are_passed_over(tmp_path):
    contents = {
        "a/b/team.YML": TEAM,
        "repository.json": json.dumps(new.repository()),
        "README.md": "# [",
        "values.yaml": "replicas: 1\n",
        ".github/broken.yaml": "[",
    }
    save(tmp_path, contents)
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.yaml")

    found = read([str(tmp_path), str(tmp_path / "a")], "tenant")

    assert {str(ref.key) for ref in meaning(found)} == {"tenant/crew", "default/api"}
    assert found.warnings == []
    (tmp_path / "loop.yaml").symlink_to("loop.yaml")
    unread = read([str(tmp_path), str(tmp_path / "absent")], "tenant").unread
    assert [each.message.split(":")[0] for each in unread] == ["cannot be read"] * 2


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(90)),
            "alias",
        ),
        (f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 100}]\n", "alias"),
        ("[" * 100_000, f"{documents.MAX_DEPTH} levels"),
        ('{"a":' * 100_000, f"{documents.MAX_DEPTH} levels"),
    ],
    ids=["doubling", "long text", "deep YAML", "deep JSON"],
)
def test_input_past_a_limit_is_refused(reading, content, limit):
    (message,) = said(reading(content))
    assert limit in message


def test_input_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "a.yaml").open("wb") as sparse:
        sparse.truncate(files.MAX_BYTES + 1)
    (message,) = said(read([str(tmp_path)], "default"))
    assert message.endswith("over the limit of 64 MiB")


def test_an_edit_of_a_fixed_field_is_a_mistake_even_from_its_default(reading):
    team, value = new.team(), variable(new.organization(), value="a")
    del team["spec"]["providerConfigRef"]
    base = reading(yaml.dump_all([team, value, new.repository()]))
    edits = [edited(team, providerConfigRef="other"), edited(value, name="ZONE", value="b")]
    head = reading(yaml.dump_all([*edits, new.repository(autoInit=True)]))
    fields = [each.field for each in head.edits_of_fixed_fields(base)]
    assert fields == ["spec.providerConfigRef", "spec.name"]
