"""The pacer keeps under GitHub's documented limits in every window, not only on average."""

import asyncio
import bisect
import itertools

import pytest

from controller.github.errors import Paced
from controller.github.pacing import URGENT_PATIENCE, Bucket, Pacer, Rates, RequestPriority
from tests.support.clock import now, settle, virtual_time

MINUTE, HOUR = 60, 3600
POINTS_A_MINUTE, WRITE_POINTS = 900, 5
CREATES_A_MINUTE, CREATES_AN_HOUR = 80, 500
RESPONSE_SECONDS_A_MINUTE = 90


def peak(spent, window):
    """The most that `(time, amount)` pairs add up to in any window."""
    times = [moment for moment, _ in spent]
    totals = [0, *itertools.accumulate(amount for _, amount in spent)]
    return max(
        totals[bisect.bisect_left(times, t + window)] - totals[n] for n, t in enumerate(times)
    )


async def insist(turn):
    """Comes back when it is told to."""
    while True:
        try:
            return await turn()
        except Paced as paced:
            await asyncio.sleep(paced.seconds + 0.001)


async def greedily(seconds, *jobs):
    async def repeat(job):
        while True:
            await job()

    tasks = [asyncio.create_task(repeat(job)) for job in jobs]
    done, _ = await asyncio.wait(tasks, timeout=seconds)
    for task in tasks:
        task.cancel()
    assert not done, done


@pytest.mark.parametrize("urgent", [False, True], ids=["drift checks", "edits"])
@pytest.mark.parametrize("writes_begin", [0, 30, 59, 90])
@virtual_time
async def test_reads_and_writes_together_stay_under_the_points_limit(writes_begin, urgent):
    pacer, spent = Pacer(Rates()), []

    async def read():
        await insist(lambda: pacer.read_turn(RequestPriority(urgent=urgent)))
        spent.append((now(), 1))

    async def write():
        await asyncio.sleep(max(writes_begin - now(), 0))
        await insist(lambda: pacer.write_turn(RequestPriority(), creates=False))
        spent.append((now(), WRITE_POINTS))

    await greedily(3 * MINUTE, *[read] * 8, *[write] * 8)

    assert 0.85 * POINTS_A_MINUTE < peak(spent, MINUTE) <= POINTS_A_MINUTE


@virtual_time
async def test_creating_stays_under_its_limits_for_a_minute_and_for_an_hour():
    pacer, created = Pacer(Rates()), []

    async def create():
        await insist(lambda: pacer.write_turn(RequestPriority(), creates=True))
        created.append((now(), 1))

    await greedily(2.5 * HOUR, *[create] * 8)

    assert peak(created, MINUTE) <= CREATES_A_MINUTE
    assert peak(created, HOUR) <= CREATES_AN_HOUR
    assert len(created) > 2.5 * CREATES_AN_HOUR


@virtual_time
async def test_a_spent_hour_of_creating_holds_up_no_other_write():
    pacer = Pacer(Rates(reads=0, writes=6000))
    with pytest.raises(Paced, match="hourly"):  # noqa: PT012
        for _ in range(CREATES_AN_HOUR + 1):
            await pacer.write_turn(RequestPriority(), creates=True)

    await pacer.write_turn(RequestPriority(), creates=False)

    assert now() < MINUTE


@pytest.mark.parametrize("urgent", [False, True], ids=["drift checks", "edits"])
@pytest.mark.parametrize(("latency", "readers"), [(0.25, 8), (0.25, 32), (1.0, 8), (1.0, 32)])
@virtual_time
async def test_slow_answers_stay_under_the_limit_on_response_time(latency, readers, urgent):
    pacer, busy = Pacer(Rates()), []

    async def read():
        await insist(lambda: pacer.read_turn(RequestPriority(urgent=urgent)))
        await asyncio.sleep(latency)
        pacer.note_response_time(latency)
        busy.append((now(), latency))

    await greedily(5 * MINUTE, *[read] * readers)

    assert 0.7 * RESPONSE_SECONDS_A_MINUTE < peak(busy, MINUTE) <= RESPONSE_SECONDS_A_MINUTE


async def after_a_hiccup(reads_a_second):
    """Two minutes of checks at 100 ms each, then fifteen of them that all hang for 1.5 s."""
    pacer = Pacer(Rates())
    for _ in range(2 * MINUTE * reads_a_second):
        await pacer.read_turn(RequestPriority(urgent=False))
        await asyncio.sleep(1 / reads_a_second)
        pacer.note_response_time(0.1)
    for _ in range(15):
        await pacer.read_turn(RequestPriority(urgent=False))
    await asyncio.sleep(1.5)
    for _ in range(15):
        pacer.note_response_time(1.5)
    return pacer


async def seconds_waited_by_an_edit(pacer):
    caller, waited = RequestPriority(), 0.0
    for _ in range(4):
        started = now()
        await pacer.read_turn(caller)
        waited += now() - started
        await asyncio.sleep(0.1)
        pacer.note_response_time(0.1)
    return waited


@virtual_time
async def test_checks_wait_out_a_hiccup_and_edits_do_not():
    pacer = await after_a_hiccup(reads_a_second=10)

    assert [await seconds_waited_by_an_edit(pacer) for _ in range(3)] == [0, 0, 0]
    with pytest.raises(Paced):
        await pacer.read_turn(RequestPriority(urgent=False))


@virtual_time
async def test_an_edit_waits_out_a_hiccup_that_has_filled_githubs_minute():
    pacer = await after_a_hiccup(reads_a_second=12)

    assert await seconds_waited_by_an_edit(pacer) > 5


@virtual_time
async def test_an_urgent_caller_overtakes_routine_ones_that_came_first():
    bucket, served = Bucket(per_minute=60, burst=1), []

    async def take(name):
        await bucket.take(1, urgent=name == "urgent", patience=None)
        served.append((name, round(now())))

    await asyncio.gather(*map(take, ["first", "second", "third", "urgent"]))

    assert served == [("first", 0), ("urgent", 1), ("second", 2), ("third", 3)]


@virtual_time
async def test_callers_that_are_turned_away_each_get_a_time_of_their_own_that_holds():
    bucket, offers = Bucket(per_minute=60, burst=1), []
    bucket.charge(10)
    for _ in range(20):
        with pytest.raises(Paced) as paced:
            await bucket.take(1, urgent=True, patience=2)
        offers.append(paced.value.seconds)

    assert offers == pytest.approx(range(10, 30))
    for offer in offers:
        await asyncio.sleep(offer - now())
        await bucket.take(1, urgent=True, patience=0.01)


@virtual_time
async def test_a_pass_that_has_begun_to_write_is_never_turned_away():
    pacer, caller = Pacer(Rates(writes=1)), RequestPriority()
    await pacer.write_turn(caller, creates=False)

    with pytest.raises(Paced) as paced:
        await pacer.write_turn(RequestPriority(), creates=False)
    assert paced.value.seconds > URGENT_PATIENCE
    await pacer.write_turn(caller, creates=False)

    assert now() == pytest.approx(MINUTE)


@virtual_time
async def test_a_cancelled_waiter_spends_nothing():
    bucket = Bucket(per_minute=60, burst=1)
    bucket.charge(1)
    waiter = asyncio.create_task(bucket.take(1, urgent=True, patience=None))
    await settle()
    waiter.cancel()

    await bucket.take(1, urgent=True, patience=None)

    assert now() == pytest.approx(1)


@virtual_time
async def test_a_write_gets_its_turn_at_the_lowest_rate_of_reads():
    await insist(lambda: Pacer(Rates(reads=1)).write_turn(RequestPriority(), creates=False))

    assert now() < 10 * MINUTE


@virtual_time
async def test_zero_turns_pacing_off():
    pacer = Pacer(Rates(reads=0, writes=0))
    for _ in range(2 * POINTS_A_MINUTE):
        await pacer.read_turn(RequestPriority())
        await pacer.write_turn(RequestPriority(), creates=True)

    assert now() == 0
