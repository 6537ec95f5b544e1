"""The first frame, and the keys that are typed before the rest of the app has loaded."""

import asyncio
import subprocess
import sys

import pytest

from roundtable_tui.tui.controller import Controller
from roundtable_tui.tui.driver import Driver
from tests.support.app import SMALL, AppUser, make_app, running_app
from tests.support.table import OPTIONS

# Starts as the command does, but prints the loaded modules instead of loading the controller.
LIST_MODULES_AT_FIRST_FRAME = """
import sys
import roundtable_tui.cli.commands.app, roundtable_tui.cli.main
from roundtable_tui.tui.app import Launch, RoundtableApp

async def exit_at_once(app):
    app.exit()

RoundtableApp._start_controller = exit_at_once
RoundtableApp(Launch()).run(headless=True)
print(*sys.modules)
"""
HEAVY_MODULES = {
    "chardet",
    "httpx",
    "litellm",
    "pydantic",
    "pyperclip",
    "textual.widgets._markdown",
    "roundtable_tui.engine",
    "roundtable_tui.reports",
    "roundtable_tui.session.events",
    "roundtable_tui.store",
    "roundtable_tui.tui.controller",
    "roundtable_tui.tui.dialogs",
    "roundtable_tui.workflows",
}


@pytest.fixture
def block_method(monkeypatch):
    """Return a function that makes an async method wait for the event that it returns."""

    def block(cls, name):
        gate = asyncio.Event()
        original = getattr(cls, name)

        async def wait_then_call(self):
            await gate.wait()
            await original(self)

        monkeypatch.setattr(cls, name, wait_then_call)
        return gate

    return block


def visible_cells(app):
    """Return each cell's character and style. Of a space, only the background can be seen."""
    cells = []
    for strip in app.screen._compositor.render_strips():
        for text, style, _ in strip:
            for character in text:
                cells.append((character, style.bgcolor))
                if character != " ":
                    cells.append((style.color, style.bold))
    return cells


def test_the_first_frame_needs_nothing_heavy():
    output = subprocess.check_output([sys.executable, "-c", LIST_MODULES_AT_FIRST_FRAME], text=True)
    loaded = set(output.split())
    assert "roundtable_tui.tui.screens.live" in loaded
    assert loaded & HEAVY_MODULES == set()


async def test_the_first_frame_looks_the_same_as_the_loaded_screen(server, block_method):
    attach_gate = block_method(Controller, "attach_to_screen")
    block_method(Driver, "open")
    app = make_app()
    async with app.run_test(size=SMALL) as pilot:
        user = AppUser(pilot)
        await user.wait_for_text("Roundtable", "for commands", "quit")
        first_frame = visible_cells(app)
        attach_gate.set()
        await user.wait_until(lambda: not app.live.query("#empty-stage"))
        await user.wait_for_frame()
        assert visible_cells(app) == first_frame


async def test_keys_typed_during_start_up_are_handled_in_order(server, block_method):
    attach_gate = block_method(Controller, "attach_to_screen")
    open_gate = block_method(Driver, "open")
    app = make_app(options=OPTIONS)
    async with app.run_test() as pilot:
        user = AppUser(pilot)
        await user.press(*"Which?", "enter", *"dra")
        attach_gate.set()
        await user.press(*"ft")
        await user.wait_for_text("draft")
        open_gate.set()
        await user.wait_until_idle()
        assert user.topic.question == "Which?"
        assert app.live.prompt.text == "draft"


async def test_an_unexpected_error_still_fails_a_test(server):
    async def fail():
        raise ValueError("a planted bug")

    async def run_failing_worker():
        async with running_app() as user:
            user.app.controller.run_in_worker(fail)
            await user.wait_until(lambda: user.app.crash)

    with pytest.raises(Exception, match="a planted bug"):
        await run_failing_worker()
