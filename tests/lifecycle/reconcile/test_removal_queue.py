"""Removal limits on a virtual clock: what goes, what is held, and what a restart remembers."""

import msgspec
import pytest

from controller.api.base import Ticket
from controller.lifecycle.decide.limits import Fate
from controller.lifecycle.decide.removals import removal
from controller.lifecycle.reconcile.removal_queue import RemovalQueue
from tests.lifecycle.objects import (
    cache_of,
    deleting,
    kind_of,
    provider,
    put,
    remove,
    repository,
    team,
    with_metadata,
    with_status,
)

HOME = provider().spec.home
MINUTE, HOUR = 60, 3600


class Cluster:
    """Plays the reconcilers' part: it stores tickets and the ledger, and lets objects go."""

    def __init__(self, *providers):
        self.time, self._made = 1_900_000_000.0, 0
        self.cache = cache_of(*providers)
        self.queue = RemovalQueue(self.cache, lambda *_: None, lambda: self.time)

    def restart(self):
        objects = [obj for _, obj in self.cache]
        self.cache = cache_of()
        self.queue = RemovalQueue(self.cache, lambda *_: None, lambda: self.time)
        for obj in objects:
            put(self.cache, obj)

    def delete(self, count, make=team, **spec):
        made = []
        for number in range(self._made + 1, self._made + count + 1):
            made.append(deleting(make(f"n{number}", number, **{"deletionPolicy": "Delete"} | spec)))
            put(self.cache, made[-1])
        self._made += count
        self.run()
        return made

    def run(self, after=0):
        """Reconciles every deleted object once. Returns the names of those that were destroyed."""
        self.time += after
        destroyed = []
        for ref, obj in [each for each in self.cache if each[1].metadata.deleting]:
            asked = removal(ref.kind, obj)
            turn = self.queue.turn(asked, HOME)
            if turn.fate is Fate.HELD or turn.delay_left:
                ticket = Ticket(number=turn.ticket, policy=asked.policy)
                put(self.cache, with_status(obj, removal=ticket))
                continue
            if turn.fate is not Fate.CANCELLED:
                self.queue.note_done(asked, HOME)
                destroyed.append(obj.metadata.name)
            remove(self.cache, obj)
        ledger, self.held = self.queue.report(HOME)
        for each in [it for it in self.cache.providers() if it.spec.home == HOME]:
            put(self.cache, with_status(each, removal_ledger=ledger, held_removals=self.held))
        return destroyed

    def set_limits(self, **spec):
        old = next(self.cache.providers())
        new = msgspec.structs.replace(old, spec=provider(**spec).spec)
        put(self.cache, with_metadata(new, generation=old.metadata.generation + 1))

    def decide(self, digest, approved=True):
        return self.queue.decide(HOME, digest, approved=approved)


@pytest.fixture
def cluster():
    return Cluster(provider(removals={}))


def names(objects):
    return [each.metadata.name for each in objects]


@pytest.mark.parametrize(
    ("teams", "repositories", "go"),
    [(25, 0, True), (26, 0, False), (0, 3, True), (0, 4, False), (22, 3, True), (23, 3, False)],
)
def test_a_burst_goes_whole_or_not_at_all(cluster, teams, repositories, go):
    burst = cluster.delete(teams) + cluster.delete(repositories, repository)

    assert cluster.run(after=MINUTE - 1) == []
    assert cluster.held is None
    assert sorted(cluster.run(after=2)) == (sorted(names(burst)) if go else [])
    assert (cluster.held and cluster.held.count) == (None if go else len(burst))


def test_archiving_counts_as_a_repository(cluster):
    cluster.delete(4, repository, deletionPolicy="Archive")

    assert cluster.run(after=MINUTE + 1) == []
    assert cluster.held.repositories == 4


def test_those_still_in_their_delay_count_against_the_first(cluster):
    cluster.delete(1, repository)
    cluster.run(after=MINUTE - 1)
    cluster.delete(3, repository)

    assert cluster.run(after=2) == []
    assert cluster.held.count == 4


@pytest.mark.parametrize(("later", "goes"), [(HOUR - 5 * MINUTE, False), (HOUR + 2 * MINUTE, True)])
def test_a_trickle_counts_for_one_window_through_a_restart(cluster, later, goes):
    cluster.delete(3, repository)
    assert len(cluster.run(after=MINUTE + 1)) == 3
    cluster.restart()
    cluster.run(after=later)

    cluster.delete(1, repository)

    assert bool(cluster.run(after=MINUTE + 1)) is goes


@pytest.mark.parametrize(
    "way_round",
    [
        Cluster.restart,
        lambda it: it.run(after=100 * HOUR),
        lambda it: it.set_limits(removals={"limit": 1000, "repositoryLimit": 1000}),
        lambda it: it.set_limits(),
        lambda it: (it.set_limits(), it.restart()),
    ],
    ids=["restart", "window", "higher limits", "no limits", "no limits and a restart"],
)
def test_only_a_decision_ends_a_hold(cluster, way_round):
    burst = cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)
    digest = cluster.held.digest

    way_round(cluster)

    assert cluster.run(after=MINUTE + 1) == []
    assert (cluster.held.count, cluster.held.digest) == (4, digest)
    assert cluster.decide(digest) == 4
    assert cluster.run() == names(burst)
    assert cluster.held is None


@pytest.mark.parametrize("looser", [{}, {"removals": {"repositoryLimit": 4}}])
def test_loosening_the_limits_during_the_delay_frees_no_burst(cluster, looser):
    cluster.delete(4, repository)

    cluster.set_limits(**looser)

    assert cluster.run(after=MINUTE + 1) == []
    assert cluster.held.count == 4


def test_what_is_left_of_a_hold_stays_held_though_it_would_fit(cluster):
    burst = cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)

    for obj in burst[1:]:
        remove(cluster.cache, obj)

    assert cluster.run(after=MINUTE + 1) == []
    assert cluster.held.count == 1


@pytest.mark.parametrize("waited", [0, MINUTE + 1])
def test_an_approval_covers_only_what_its_digest_stood_for(cluster, waited):
    seen = cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)
    digest = cluster.held.digest
    cluster.delete(1, repository)
    cluster.run(after=waited)

    assert cluster.decide(digest) == 4
    assert cluster.run(after=MINUTE + 1) == names(seen)
    assert cluster.held.count == 1
    assert cluster.decide(digest) is None


def test_approved_removals_do_not_count(cluster):
    cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)
    cluster.decide(cluster.held.digest)
    cluster.run()

    later = cluster.delete(3, repository)

    assert cluster.run(after=MINUTE + 1) == names(later)


def test_a_cancelled_hold_destroys_nothing_even_if_it_is_approved_next(cluster):
    cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)

    assert cluster.decide(cluster.held.digest, approved=False) == 4
    assert cluster.decide(cluster.held.digest) is None
    assert cluster.run() == []
    assert len(cluster.cache) == 1


def test_the_same_removals_at_the_same_time_get_another_digest():
    one, restored = Cluster(provider(removals={})), Cluster(provider(removals={}))
    for each in (one, restored):
        each.delete(4, repository)
        each.run(after=MINUTE + 1)

    assert restored.decide(one.held.digest) is None


@pytest.mark.parametrize("digest", ["", "-", "yes", "ff-", "f" * 5000, "-1-0"])
def test_a_made_up_digest_decides_nothing(cluster, digest):
    cluster.delete(4, repository)
    cluster.run(after=MINUTE + 1)

    assert cluster.decide(digest) is None


def test_an_approval_to_archive_is_none_to_delete(cluster):
    burst = cluster.delete(4, repository, deletionPolicy="Archive")
    cluster.run(after=MINUTE + 1)
    digest = cluster.held.digest
    for obj in burst:
        stored = cluster.cache.stores[kind_of(obj)].get(obj.metadata.key)
        spec = msgspec.structs.replace(obj.spec, deletion_policy="Delete")
        put(cluster.cache, msgspec.structs.replace(stored, spec=spec))

    cluster.decide(digest)

    assert cluster.run(after=MINUTE + 1) == []


def test_the_strictest_provider_of_the_organisation_decides_for_all():
    strict = provider("strict", apiURL="http://127.0.0.1/api/v3", removals={"limit": 1})
    elsewhere = provider("other", organization="other", removals={"limit": 0})
    cluster = Cluster(provider(), strict, elsewhere)

    one = cluster.delete(1)
    assert cluster.run(after=MINUTE + 1) == names(one)
    cluster.delete(1)
    assert cluster.run(after=MINUTE + 1) == []


def test_an_object_that_only_a_foreign_finalizer_keeps_is_not_counted(cluster):
    for number in range(100, 104):
        done = deleting(repository(f"done{number}", number, deletionPolicy="Delete"))
        put(cluster.cache, with_metadata(done, finalizers=("example.com/backup",)))

    cluster.delete(1)

    assert cluster.queue.counts().total() == 1


def test_the_status_of_a_hold_stays_small_and_lists_repositories_first(cluster):
    def longest(name, number, **spec):
        return team(name.ljust(255, "x"), number, meta=f"{'n' * 63}/{name:x<253}", **spec)

    cluster.delete(495, longest)
    cluster.delete(5, repository)
    cluster.run(after=MINUTE + 1)

    assert cluster.held.count == 500
    assert [it.kind for it in cluster.held.items[4:6]] == ["GitHubRepository", "GitHubTeam"]
    assert len(msgspec.json.encode(next(cluster.cache.providers()).status)) < 20_000


def test_a_reconcile_that_outlives_its_object_leaves_no_removal_behind(cluster):
    [gone] = cluster.delete(1)
    remove(cluster.cache, gone)

    cluster.queue.turn(removal(kind_of(gone), gone), HOME)

    assert cluster.queue.counts().total() == 0
