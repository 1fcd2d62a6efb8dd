import asyncio

import pytest

from controller.github.allowances import Bucket, Window
from tests.support.clock import now, settle, virtual_time


@virtual_time
async def test_an_express_taker_overtakes_those_that_came_first():
    bucket, served = Bucket(per_minute=60, burst=1), []

    async def take(name):
        await bucket.take(1, express=name == "express")
        served.append((name, round(now())))

    await asyncio.gather(*map(take, ["first", "second", "third", "express"]))

    assert served == [("first", 0), ("express", 1), ("second", 2), ("third", 3)]


@virtual_time
async def test_a_cancelled_taker_spends_nothing():
    bucket = Bucket(per_minute=60, burst=1)
    bucket.charge(1)
    waiter = asyncio.create_task(bucket.take(1))
    await settle()
    waiter.cancel()

    await bucket.take(1)

    assert now() == pytest.approx(1)


@virtual_time
async def test_a_window_says_when_enough_will_have_left_it():
    window = Window(60)
    for amount in (5, 1, 3):
        window.add(amount)
        await asyncio.sleep(10)

    assert [round(window.wait(most)) for most in (9, 4, 3, 0)] == [0, 30, 40, 50]
    await asyncio.sleep(45)
    assert window.total == 3
