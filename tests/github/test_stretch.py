"""A slow GitHub stretches the interval, far enough and no further. On the virtual clock."""

import asyncio
from itertools import count, pairwise

import pytest

from controller.github.budget import Budget
from controller.lifecycle.reconcile.schedule import Schedule
from tests.github.traffic import Traffic, check, edit
from tests.support.clock import now, virtual_time

# A fifth of the benchmark's repositories in a fifth of its interval, which is the same load.
INTERVAL, GROUPS = 60.0, range(1000, 1200)
READS_PER_CHECK, CHECKS_PER_QUERY, QUERY_TIME = 3, 25, 1.0
READS_PER_EDIT = 3
SETTLING, WATCHED = 16 * INTERVAL, 12 * INTERVAL


class Sweep:
    def __init__(self, latency):
        self._traffic = Traffic(lambda: latency, lambda: QUERY_TIME, interval=INTERVAL)
        self.gate = self._traffic.gate
        self._schedule, self._count = Schedule(INTERVAL), count()
        self.checks = {group: [] for group in GROUPS}

    async def keep_checking(self, group):
        schedule, checks = self._schedule, self.checks[group]
        due = wake = schedule.first_check(group, 0, 10_000)
        while True:
            await asyncio.sleep(max(wake - now(), 0.001))
            stretch, waited = self.gate.revise_stretch(), now() - max(checks, default=0)
            if schedule.takes_turn(group, due, stretch) or waited >= stretch * INTERVAL:
                query = next(self._count) % CHECKS_PER_QUERY == 0
                await self._traffic.run(check(reads=READS_PER_CHECK, query=query))
                checks.append(now())
                self.gate.budget.note_check_done(late=schedule.misses_turn(due, now()))
            due = wake = schedule.next_check(group, now())

    async def keep_editing(self, until):
        """Forty edits a minute, each with its reads and its write."""
        while now() < until:
            await self._traffic.run(edit(reads=READS_PER_EDIT - 1))
            await asyncio.sleep(1.5 - now() % 1.5)

    async def stretches(self, until):
        reported = set()
        while now() < until:
            reported.add(self.gate.revise_stretch())
            await asyncio.sleep(INTERVAL / 4)
        return reported


@pytest.mark.parametrize(("latency", "stretch"), [(0.1, 1), (0.15, 2), (0.2, 2), (0.35, 4)])
@virtual_time
async def test_the_stretch_is_what_a_round_takes(latency, stretch):
    sweep = Sweep(latency)
    tasks = [asyncio.create_task(sweep.keep_checking(group)) for group in GROUPS]
    await asyncio.sleep(SETTLING)
    reported = await sweep.stretches(SETTLING + WATCHED)
    for task in tasks:
        task.cancel()

    assert reported == {stretch}
    for checks in sweep.checks.values():
        gaps = [later - earlier for earlier, later in pairwise(checks) if earlier > SETTLING]
        assert max(gaps) <= (stretch + 0.5) * INTERVAL


@pytest.mark.parametrize(("editing", "stretches"), [(INTERVAL / 2, {1}), (WATCHED, {1, 2})])
@virtual_time
async def test_edits_stretch_the_interval_only_if_checks_cannot_catch_up(editing, stretches):
    sweep = Sweep(0.1)
    tasks = [asyncio.create_task(sweep.keep_checking(group)) for group in GROUPS]
    await asyncio.sleep(INTERVAL)
    _, reported = await asyncio.gather(
        sweep.keep_editing(INTERVAL + editing), sweep.stretches(WATCHED)
    )
    for task in tasks:
        task.cancel()

    assert reported == stretches


@pytest.mark.parametrize(
    ("late", "by", "stretch"), [(1000, 0.45 * INTERVAL, 1), (5, INTERVAL, 1), (50, INTERVAL, 2)]
)
@virtual_time
async def test_a_full_pace_stretches_only_when_more_than_a_few_checks_miss_a_turn(
    late, by, stretch
):
    budget = Budget(INTERVAL)
    budget.note_time_taken(INTERVAL, by_check=True)
    for number in range(1000):
        due = now() - by if number < late else now()
        budget.note_check_done(late=Schedule(INTERVAL).misses_turn(due, now()))

    assert budget.revise_stretch(None) == stretch
