"""Makes the SVGs in this folder from the real app, with scripted seats.

Usage: python screenshots/make.py [NAME ...]
"""

import asyncio
import os
import re
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The app is driven by the tests' support code, which is not installed.
sys.path.insert(0, str(HERE.parent))

from roundtable_tui.setup.demo import demo_route  # noqa: E402
from roundtable_tui.setup.run_options import RunOptions  # noqa: E402
from tests.support.app import running_app  # noqa: E402
from tests.support.history import keep_all, mixed_history  # noqa: E402

SIZE = (150, 42)


async def capture_debate():
    async with running_app(demo=True, size=SIZE, script=demo_route(pace=0.04)) as user:
        await user.wait_until(lambda: user.topic and len(user.topic.rounds) == 2, seconds=60)
        await user.wait_for_text("  changed")
        return user.app.export_screenshot(simplify=True)


async def capture_escalation():
    async with running_app(demo=True, size=SIZE) as user:
        await user.wait_for_dialog("Escalation")
        await user.press("down", "down")
        await user.wait_for_frame()
        return user.app.export_screenshot(simplify=True)


async def capture_answer():
    async with running_app(demo=True, size=(150, 48)) as user:
        await user.wait_for_dialog("Escalation")
        await user.choose_option("Choose B")
        await user.press("enter")
        await user.wait_for_text("Press Enter to ask")
        await user.press("enter")
        await user.wait_for_text("I would withdraw")
        await user.wait_until_idle()
        return user.app.export_screenshot(simplify=True)


async def capture_write_up():
    async with running_app(demo=True, size=(150, 48)) as user:
        await user.wait_for_dialog("Escalation")
        await user.choose_option("Choose B")
        await user.press("enter")
        await user.wait_for_text("Press Enter to ask")
        await user.wait_until_idle()
        return user.app.export_screenshot(simplify=True)


async def capture_review():
    async with running_app(demo="review", script=demo_route("review", pace=0), size=SIZE) as user:
        await user.wait_until_idle()
        await user.press("tab", "down")
        await user.wait_for_frame()
        return user.app.export_screenshot(simplify=True)


async def capture_algorithms():
    async with running_app(demo=True, size=SIZE) as user:
        await user.wait_for_dialog("Escalation")
        await user.press("escape")
        await user.send("/algorithm")
        await user.wait_for_dialog("AlgorithmPicker")
        await user.press("end", "up")
        await user.wait_for_frame()
        return user.app.export_screenshot(simplify=True)


async def capture_replay():
    # Run a demo first, so that there is a session to replay.
    async with running_app(demo=True, size=SIZE, script=demo_route(pace=0.02)) as user:
        await user.wait_until(lambda: user.dialog == "Escalation", seconds=60)
    async with running_app(replay="last", size=SIZE) as user:
        await user.wait_for_dialog("Replay")
        await user.press("2")
        await user.wait_until(lambda: re.search(r"provisional, [1-4] of 6 in", user.text()))
        await user.wait_for_text("▶ Replay", "writing")
        return user.app.export_screenshot(simplify=True)


async def capture_diff():
    script = demo_route("code", pace=0)
    async with running_app(demo=True, choices=RunOptions("code"), script=script, size=SIZE) as user:
        await user.wait_for_dialog("Approval")
        await user.press("down", "enter", "enter")
        await user.wait_for_text("Built:", "git merge")
        await user.wait_for_frame()
        return user.app.export_screenshot(simplify=True)


async def capture_stats():
    await asyncio.to_thread(keep_all, mixed_history(30))
    async with running_app(demo=True, size=(104, 41)) as user:
        await user.wait_for_dialog("Escalation")
        await user.press("escape")
        await user.send("/stats all")
        await user.wait_for_text("30 sessions")
        await user.wait_for_frame()
        return user.app.export_screenshot(simplify=True)


SCENES = {
    "debate": capture_debate,
    "escalation": capture_escalation,
    "write-up": capture_write_up,
    "answer": capture_answer,
    "review": capture_review,
    "algorithms": capture_algorithms,
    "replay": capture_replay,
    "diff": capture_diff,
    "stats": capture_stats,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["ROUNDTABLE_HOME"] = scratch
            svg = asyncio.run(SCENES[name]())
            (HERE / f"{name}.svg").write_text(svg, encoding="utf-8")
