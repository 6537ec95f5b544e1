"""A stopped child process gets time to clean up, and so do its own children."""

import asyncio
from pathlib import Path

from roundtable_tui.child import Child
from tests.support.mock_server import wait_until

HOLDS_A_LOCK = "trap 'sleep 0.01; echo > tidied; exit' TERM; echo > locked; sleep 60 & wait"


async def test_grandchildren_clean_up_even_if_the_child_exits_at_once():
    child = await Child.start(["sh", "-c", 'sh -c "$0" & wait', HOLDS_A_LOCK])
    wait_until(Path("locked").exists)
    await child.stop()
    assert Path("tidied").exists()


async def test_a_child_cleans_up_when_its_start_is_cancelled():
    startup = asyncio.create_task(Child.start(["sh", "-c", HOLDS_A_LOCK]))
    for _ in range(2):
        await asyncio.sleep(0)
    # This blocks the loop, as a busy machine would.
    wait_until(Path("locked").exists)
    startup.cancel()
    await asyncio.wait([startup])
    assert startup.cancelled()
    assert Path("tidied").exists()
