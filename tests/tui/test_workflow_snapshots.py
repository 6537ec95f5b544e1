"""The demos, held still at one moment each."""

import asyncio

import pytest

from roundtable_tui.providers.scripted import ScriptedProvider
from roundtable_tui.session.parsed_replies import Change
from roundtable_tui.setup.demo import demo_route
from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import LARGE, SMALL, AppUser, make_app

pytestmark = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@pytest.fixture
def matches(snap_compare, size, monkeypatch):
    """Whether the demo looks as recorded after `play`. The turn `held` never answers."""

    async def new_id(_):
        return "k3f9a2"

    monkeypatch.setattr("roundtable_tui.store.sessions.Store.new_id", new_id)
    stream = ScriptedProvider.stream

    def matches(workflow, play, held=""):
        async def holding(self, request):
            if request.label == held:
                await asyncio.Event().wait()
            async for chunk in stream(self, request):
                yield chunk

        async def run(pilot):
            person = AppUser(pilot)
            await play(person)
            await person.wait_for_frame()

        monkeypatch.setattr(ScriptedProvider, "stream", holding)
        app = make_app(demo=True, choices=RunOptions(workflow), script=demo_route(workflow, pace=0))
        return snap_compare(app, terminal_size=size, run_before=run)

    return matches


def heard(seat, round):
    def is_heard(table):
        id = table.app.feed.latest.get(seat)
        return id and (id.round, id.task) == (round, "ballot")

    return lambda table: table.wait_until(lambda: is_heard(table))


def test_proposals(matches):
    assert matches("code", heard("Morgan", 2), held="1/2/ballot/Morgan/")


def test_signal_board(matches):
    assert matches("team", heard("Robin", 1), held="1/1/ballot/Robin/")


def test_approval(matches):
    async def play(table):
        await table.wait_for_dialog("Approval")
        table.session.start = table.session.start.model_copy(update={"project": "/srv/shortlinks"})
        await table.press("down", "enter", "escape")

    assert matches("code", play)


def test_diff(matches):
    async def play(table):
        await table.wait_for_dialog("Approval")
        await table.press("down", "enter", "enter")
        await table.wait_for_text("Built:")
        for number, job in enumerate(table.topic.build.jobs, 1):
            job.change = Change(branch="", before="0" * 40, after=f"{number}" * 40)
        table.app.feed.on_progress(None)
        await table.wait_for_frame()
        await table.send("/diff")
        await table.wait_for_dialog("Diff")

    assert matches("code", play)
