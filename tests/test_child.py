"""A child that is stopped has time to tidy up, and so have its own children."""

import asyncio
from pathlib import Path

from roundtable_tui.child import Child
from tests.support.mock_server import wait_until

HOLDS_A_LOCK = "trap 'sleep 0.01; echo > tidied; exit' TERM; echo > locked; sleep 60 & wait"


async def test_its_children_tidy_up_though_it_ends_at_once():
    child = await Child.start(["sh", "-c", 'sh -c "$0" & wait', HOLDS_A_LOCK])
    wait_until(Path("locked").exists)
    await child.stop()
    assert Path("tidied").exists()


async def test_it_tidies_up_when_its_start_is_cancelled():
    starting = asyncio.create_task(Child.start(["sh", "-c", HOLDS_A_LOCK]))
    for _ in range(2):
        await asyncio.sleep(0)
    # This holds up the loop, as a busy machine would.
    wait_until(Path("locked").exists)
    starting.cancel()
    await asyncio.wait([starting])
    assert starting.cancelled()
    assert Path("tidied").exists()
