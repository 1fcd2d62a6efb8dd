"""A real organisation changes from objects to lists and back, and GitHub does not notice.

The Kubernetes organisation takes minutes, so it runs only on request:

    LARGE_TESTS=1 hack/test tests/e2e/expansion/test_compact_import.py -k kubernetes -n0 -s
"""

import pytest

from sandbox.manager import API_VERSION
from tests.e2e.test_real_input import wait_until_all_ready
from tests.e2e.test_round_trip import as_kubectl_reads, timed
from tests.offline import organisation
from tests.offline.organisation import imported
from tests.support.large import large
from tests.support.manifests import name_of
from tests.support.waiting import PATIENCE, becomes
from tests.support.world import reason


def by_name(manifests):
    return {(each["kind"], name_of(each)): each for each in manifests}


def sync(world, before, after):
    """As a GitOps tool does: apply what is new or has changed, and then prune."""
    for key, manifest in after.items():
        manifest["metadata"]["namespace"] = world.namespace
        if key not in before:
            world.apply(manifest)
        elif manifest["spec"] != before[key]["spec"]:
            world.edit(manifest, **dict.fromkeys(before[key]["spec"]) | manifest["spec"])
    for key in before.keys() - after.keys():
        world.kube.delete(before[key])


def settle(world, kinds, count):
    """Wait until there are this many objects, and each is Ready and manages its resource."""

    def managing():
        stored = [
            it for kind in kinds for it in world.kube.items(API_VERSION, kind, world.namespace)
        ]
        return len(stored), sum(reason(it) not in ("", "Overridden") for it in stored)

    wait_until_all_ready(world, kinds, PATIENCE)
    becomes(managing, (count, count), timeout=PATIENCE + count / 2)
    wait_until_all_ready(world, kinds, PATIENCE)


def small(github):
    api = organisation.create_repository(github, "api")
    organisation.create_team(github, "crew", api)
    for login in map(github.member, ("ann", "bob")):
        github.rest("PUT", f"/orgs/{github.login}/teams/crew/memberships/{login}", {})
        github.rest("PUT", f"{api}/collaborators/{login}", {"permission": "admin"})


@pytest.mark.parametrize("name", ["small", pytest.param("kubernetes", marks=large)])
def test_lists_replace_the_objects_of_an_import_and_back_with_no_write(worlds, tmp_path, name):
    world, folders = worlds.private(), (tmp_path / "plain", tmp_path / "compact")
    github, provider = world.github, f"--provider={world.new.provider_name}"
    small(github) if name == "small" else organisation.seed(github, name)
    imported(github, folders[0], provider)
    imported(github, folders[1], provider, "--compact")
    plain, compact = (by_name(as_kubectl_reads(world, each)) for each in folders)
    kinds = {kind for kind, _ in plain | compact}
    world.provider["spec"]["removals"] = {}
    world.apply(world.credential, world.provider)
    world.start_operator()

    def change(before, after, count):
        sync(world, before, after)
        settle(world, kinds, count)

    timed(f"adopt {len(plain)} objects", world, lambda: change({}, plain, len(plain)))
    # The one more is the GitHubOrganization.
    timed(f"to {len(compact)} with lists", world, lambda: change(plain, compact, len(plain) + 1))
    timed("and back", world, lambda: change(compact, plain, len(plain)))

    assert world.all_traffic.writes() == []
    assert "heldRemovals" not in world.reconcile(world.provider)["status"]
