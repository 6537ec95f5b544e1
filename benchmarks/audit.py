"""What must hold after any run, however it went."""

import asyncio
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from roundtable_tui.session.events import AttemptLost, Stopped, TurnFailed, TurnFinished
from roundtable_tui.session.parsed_replies import Ballot
from tests.support.mock_server import wait_until_async
from tests.support.repository import git, worktrees_left


def audit_ballots(session, sent, outages):
    """`sent` is the server's own ledger. An outage of the store may cost each seat one ballot."""
    finished = [event for event in session.log if isinstance(event, TurnFinished)]
    assert _twice(event.turn for event in finished) == [], "a turn finished twice"
    cast = [event for event in finished if isinstance(event.reading, Ballot)]
    marks = [event.reading.reasoning for event in cast]
    assert _twice(marks) == [], "a ballot was counted twice"
    models = {seat.name: seat.model.removeprefix("lab/") for seat in session.table.seats}
    for event in cast:
        turn, ballot = event.turn, event.reading
        assert sent.get(ballot.reasoning) == (models[turn.seat], ballot.vote), "a ballot is forged"
        round = session.topics[turn.topic - 1].rounds[turn.round - 1]
        assert round.closed or round.ballots[turn.seat] == ballot, "a ballot is not in its round"
    excused = sum(map(_was_broken_off, session.log)) + outages * len(models)
    assert len(sent.keys() - set(marks)) <= excused, "a ballot was lost"
    for topic in session.topics:
        if topic.decision:
            backers = sum(each.vote == topic.decision.id for each in topic.signals().values())
            assert backers * 2 > len(models), "a minority decided"


def _twice(items):
    return [item for item, count in Counter(items).items() if count > 1]


def _was_broken_off(event):
    """By us: the server may have sent the whole ballot all the same."""
    if not (isinstance(event, AttemptLost | TurnFailed) and event.turn.task == "ballot"):
        return False
    return "_seconds" in event.error or getattr(event, "cause", "") == "interrupted"


def audit_stops(session):
    """A run may fail as its seats did, or with the store. Anything else is our own doing."""
    for event in session.log:
        if isinstance(event, Stopped) and event.cause == "failed":
            assert event.retry or "outage" in event.detail, event.detail


def our_processes():
    """Those that inherited this scratch home."""
    home, found = f"ROUNDTABLE_HOME={os.environ['ROUNDTABLE_HOME']}".encode(), set()
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if home in environment.read_bytes().split(b"\0"):
                found.add(environment.parent.name)
    return found


async def audit_leftovers(server, tasks, processes):
    """`tasks` and `processes` were there before the run."""
    await wait_until_async(lambda: server.open_connections == 0, 5)
    await wait_until_async(lambda: our_processes() <= processes, 5)
    assert asyncio.all_tasks() <= tasks, f"tasks are left: {asyncio.all_tasks() - tasks}"
    assert worktrees_left(Path()) == [], "a worktree is left"
    assert git(Path(), "status", "--porcelain") == "", "the person's tree was touched"
