"""Drives the real app, with its real engine and store, as a person would.

async with running("Which database?", options=OPTIONS) as table:
    await table.rest()
    await table.send("/continue")
    await table.sees("round 2")
"""

import asyncio
import time
from contextlib import asynccontextmanager

from textual._context import visible_screen_stack

from roundtable_tui.setup.demo import demo_route
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.tui.app import Launch, RoundtableApp

SMALL, LARGE = (80, 24), (160, 48)


def make_app(question="", options=(), files=(), choices=None, script=None, **launch):
    """The app, with a clock that stands still and a demo that does not wait."""
    asked = Question(question, tuple(files), tuple(options))
    script = script or demo_route(pace=0)
    app = RoundtableApp(Launch(choices or RunOptions(), asked, **launch), script)
    app.feed.clock = lambda: 0
    app.animation_level = "none"
    return app


class AppUser:
    """Sits at the app."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.press = pilot.press

    @property
    def session(self):
        return self.app.feed.session

    @property
    def topic(self):
        return self.app.feed.topic

    @property
    def dialog(self):
        """The class name of the screen on top."""
        return type(self.app.screen).__name__

    def text(self):
        """What the terminal shows."""
        # Without this, what lies behind a dialog would be drawn, and cached, as blank.
        visible_screen_stack.set(self.app._background_screens)
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def wait_until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never came about:\n{self.text()}"
            await asyncio.sleep(0.04)

    async def wait_for_text(self, *texts):
        await self.wait_until(lambda: all(map(self.text().__contains__, texts)))

    async def wait_for_frame(self):
        """Let the next frame be drawn."""
        await self.wait_until(lambda: self.app.feed._frame is None)
        await self.pilot.pause()
        await self.pilot.pause()

    async def wait_until_idle(self):
        """Wait until a question has been asked and the seats have no more to do."""
        await self.wait_until(
            lambda: self.topic and not (self.app.feed.is_running or self.app.driver.busy)
        )
        await self.wait_for_frame()

    async def wait_for_dialog(self, dialog):
        await self.wait_until(lambda: self.dialog == dialog and self.app.focused)
        await self.pilot.pause()

    async def send(self, text):
        """Put text in the box that has the focus, and press Enter."""
        self.app.focused.type(text)
        await self.press("enter")

    async def choose_option(self, label):
        """Choose the line of a dialog's list that holds this text."""
        await self.wait_until(lambda: any(label in str(o.prompt) for o in self.app.focused.options))
        choices = self.app.focused
        choices.highlighted = next(
            i for i, o in enumerate(choices.options) if label in str(o.prompt)
        )
        await self.press("enter")


@asynccontextmanager
async def running_app(*args, size=LARGE, **kwargs):
    """Takes the arguments of `make_app`."""
    app = make_app(*args, **kwargs)
    async with app.run_test(size=size, notifications=True) as pilot:
        person = AppUser(pilot)
        await person.wait_until(lambda: app.feed.session or app.failure or person.dialog != "Live")
        yield person
