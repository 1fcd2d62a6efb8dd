"""Records what a release offers and stores, into a folder named after its commit.

    PYTHONPATH=hack .venv/bin/python -m tests.release.record COMMIT

The product in this checkout has to be that commit's. `scenario.yaml` says what it is given to do.
"""

import subprocess
import tempfile
from pathlib import Path

import click

from sandbox.github.handle import Simulator
from sandbox.manager import CHECKOUT, crds
from tests.release import commands, installs, objects, schemas
from tests.release.objects import OPERATOR_STATUS, label, ready_reason
from tests.release.organisation import Organisation
from tests.release.releases import API_URL, HERE, read, write
from tests.release.upgrade import IGNORED, Upgrade
from tests.support.invariants import condition
from tests.support.stage import Stage
from tests.support.waiting import eventually_passes
from tests.support.world import is_answered

PRODUCT = ("controller", "manifests")
# Seconds until a write that GitHub ignores is reported.
CONSISTENCY_WINDOW = 1.0


@click.command(help=__doc__)
@click.argument("commit")
def main(commit):
    difference = subprocess.run(["git", "diff", "--quiet", commit, "--", *PRODUCT], cwd=CHECKOUT)
    if difference.returncode:
        raise click.ClickException(f"{' or '.join(PRODUCT)} is not as in {commit}")
    release, scenario = HERE / commit, read(HERE, "scenario")
    if release.exists():
        raise click.ClickException(f"{commit} is recorded already")
    release.mkdir()
    write(release, "changes", scenario["changes"])
    with tempfile.TemporaryDirectory() as folder:
        record_definitions(release, scenario, Path(folder))
        record_stored_objects(release, scenario)
        record_commands(release, Path(folder))
    with Simulator() as simulator, Stage.running() as stage:
        github = Organisation(simulator, read(release, "github"))
        upgrade = Upgrade(release, stage, github)
        write(release, "upgrade", upgrade.run())
        write(release, "requests", upgrade.routes())


def record_definitions(release, scenario, folder):
    names, variables = commands.names(), set(scenario["variables"])
    assert variables <= names["variables"]
    write(release, "names", names | {"variables": variables})
    write(release, "crds", schemas.summary(crds()))
    write(release, "values", installs.default_values())
    write(release, "values-schema", installs.values_schema())
    write(release, "installed", installs.installed(folder))


def record_commands(release, folder):
    with Simulator() as simulator:
        run = commands.Commands(release, Organisation(simulator, read(release, "github")), folder)
        write(release, "exit-codes", run.exit_codes())
        write(release, "plans", run.plans())
        imported, files = run.imported()
    write(release, "import", imported)
    write(release, "import-requests", run.import_routes)
    for name, content in files.items():
        path = release / "import" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def record_stored_objects(release, scenario):
    with Simulator() as simulator, Stage.running() as stage:
        github = Organisation(simulator, scenario["github"])
        manifests = objects.readdressed(
            objects.manifests(scenario["objects"]), API_URL, simulator.url
        )
        kube = stage.cluster.client
        stage.start_operator(timers={"consistency_window": CONSISTENCY_WINDOW}).wait_ready()
        for manifest in manifests:
            if manifest["kind"] == objects.PROVIDER:
                stage.check_address(manifest)
            kube.create(manifest)
            if objects.is_managed(manifest):
                _wait_until(kube, manifest, scenario["notReady"].get(label(manifest)))
        writes = github.writes(since=0)  # Those that follow have no effect.
        simulator.configure(github.org, ignored_fields=scenario["ignoredFields"])
        for edit in objects.manifests(scenario["edits"]):
            kube.patch(edit, {"spec": edit["spec"]})
            suspends = edit["spec"].get("suspended")
            _wait_until(kube, edit, "ReconciliationSuspended" if suspends else IGNORED)
        stage.operators[-1].stop()
        stored = [_as_stored(kube.get(each)) for each in (*manifests, OPERATOR_STATUS)]
        write(release, "objects", objects.readdressed(stored, simulator.url, API_URL))
        replay = [_replayable(each, github.state()) for each in writes]
        write(release, "github", scenario["github"] | {"writes": replay, "ids": github.ids()})


def _wait_until(kube, manifest, reason):
    """Until it is Ready or, given a reason, until it is not Ready for that reason."""

    def check():
        obj = kube.get(manifest)
        there = ready_reason(obj) == reason if reason else condition(obj).get("status") == "True"
        assert is_answered(obj), obj
        assert there, obj

    eventually_passes(check)


def _as_stored(obj):
    """etcd holds no resourceVersion, and managedFields would double the fixture."""
    dropped = ("resourceVersion", "managedFields")
    return obj | {
        "metadata": {key: it for key, it in obj["metadata"].items() if key not in dropped}
    }


def _replayable(logged, state):
    entry = {"request": f"{logged.method} {logged.path}"}
    if logged.body and "encrypted_value" in logged.body:
        name = logged.path.rpartition("/")[2]
        # The next simulator has other keys, so the value is sealed again.
        body = {
            key: it for key, it in logged.body.items() if key not in ("encrypted_value", "key_id")
        }
        when, value = (_only(state, f"/secrets/{name}/{key}") for key in ("updated_at", "value"))
        return entry | {"body": body, "secret": value, "at": when}
    if logged.path.endswith("/variables"):
        when = _only(state, f"/variables/{logged.body['name']}/updated_at")
        return entry | {"body": logged.body, "at": when}
    return entry | ({"body": logged.body} if logged.body is not None else {})


def _only(state, ending):
    """The scenario gives no two secrets, and no two variables, the same name."""
    [value] = [value for path, value in state.items() if path.endswith(ending)]
    return value


if __name__ == "__main__":
    main()
