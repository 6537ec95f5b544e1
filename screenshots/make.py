"""Makes the SVGs in this folder from the real app. The seats in them are scripted.

python screenshots/make.py [NAME ...]
"""

import asyncio
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from roundtable_tui.setup.demo import demo_route  # noqa: E402
from roundtable_tui.setup.run_options import RunOptions  # noqa: E402
from tests.support.app import running_app  # noqa: E402

SIZE = (150, 42)


async def debate():
    async with running_app(demo=True, size=SIZE, script=demo_route(pace=0.04)) as table:
        await table.wait_until(lambda: table.topic and len(table.topic.rounds) == 2, seconds=60)
        await table.wait_for_text("  changed")
        return table.app.export_screenshot(simplify=True)


async def escalation():
    async with running_app(demo=True, size=SIZE) as table:
        await table.wait_for_dialog("Escalation")
        await table.press("down", "down")
        await table.wait_for_frame()
        return table.app.export_screenshot(simplify=True)


async def algorithms():
    async with running_app(demo=True, size=SIZE) as table:
        await table.wait_for_dialog("Escalation")
        await table.press("escape")
        await table.send("/algorithm")
        await table.wait_for_dialog("AlgorithmPicker")
        await table.press("end")
        await table.wait_for_frame()
        return table.app.export_screenshot(simplify=True)


async def replay():
    async with running_app(demo=True, size=SIZE, script=demo_route(pace=0.02)) as table:
        await table.wait_until(lambda: table.dialog == "Escalation", seconds=60)
    async with running_app(replay="last", size=SIZE) as table:
        await table.wait_for_dialog("Replay")
        await table.press("5")
        await table.wait_for_text("▶ Replay", "writing")
        return table.app.export_screenshot(simplify=True)


async def diff():
    script = demo_route("code", pace=0)
    async with running_app(
        demo=True, choices=RunOptions("code"), script=script, size=SIZE
    ) as table:
        await table.wait_for_dialog("Approval")
        await table.press("down", "enter", "enter")
        await table.wait_for_text("Built:", "git merge")
        await table.wait_for_frame()
        return table.app.export_screenshot(simplify=True)


SCENES = {scene.__name__: scene for scene in (debate, escalation, algorithms, replay, diff)}

if __name__ == "__main__":
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["ROUNDTABLE_HOME"] = scratch
            (HERE / f"{name}.svg").write_text(asyncio.run(SCENES[name]()), encoding="utf-8")
