"""Stored sessions: one that is long, and a great many."""

import asyncio
import shutil
import time
from functools import partial
from statistics import median

from benchmarks.apps.mock import prose
from benchmarks.debates import QUESTION
from benchmarks.figures import alone, beside, medians
from benchmarks.scratch import ROUNDTABLE, Mock
from benchmarks.terminal import Terminal
from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.config.paths import database_file
from roundtable_tui.session.events import StreamDelta, TurnFinished
from roundtable_tui.session.table import Seat, Table
from roundtable_tui.store.sessions import Store
from tests.support.mock_server import Reply
from tests.support.records import Record

_SEATS = tuple(Seat(name=f"Seat {n}", model="lab/m", panel=f"panel {n % 5}") for n in range(10))
_MEGABYTES = 200
_PAGE_UP, _HOME, _END, _TRANSCRIPT = "\x1b[5~", "\x1b[H", "\x1b[F", "\x14"


def _long_record(replies):
    """One topic of many rounds. Each reply has 1,000 bytes, and came word by word."""
    record = Record(table=Table(seats=_SEATS, moderator=_SEATS[0])).ask(QUESTION)
    for number in range(replies // len(_SEATS)):
        record.round("AAAAAAAABB", says=f"For round {number + 1}.\n\n{prose()}")
    record.pieces = [
        StreamDelta(event.attempt, event.at - 1 + count / len(words), "text", word)
        for event in record.session.log
        if isinstance(event, TurnFinished) and (words := Reply(event.text).pieces())
        for count, word in enumerate(words)
    ]
    return record


async def _keep(records):
    async with Store(database_file()) as store:
        for id, record in records:
            await record.keep(store, id)


def _after(terminal, keys):
    """The mean time for which the screen moves after each of the keys."""
    seconds = 0
    for key in keys:
        terminal.press(key)
        seconds += terminal.until_still()
    return seconds / len(keys)


def _read_through(id):
    with Terminal([ROUNDTABLE, "resume", id]) as terminal:
        found = {"Open": terminal.until("follow-up")}
        terminal.watch(0.3)
        _after(terminal, [_TRANSCRIPT])
        found["Scroll"] = _after(terminal, [_PAGE_UP, _PAGE_UP, _HOME, _END])
        memory = terminal.peak_memory()
    with Terminal([ROUNDTABLE, "replay", id]) as terminal:
        found["Open a replay"] = terminal.until("▶ Replay")
        terminal.press(" ")
        terminal.until("Paused")
        terminal.watch(0.3)
        found["Seek"] = _after(terminal, ["9", "1", "5", _END, "3", "7"])
        return found, max(memory, terminal.peak_memory())


def long_session():
    asyncio.run(_keep((f"r{replies}", _long_record(replies)) for replies in (2000, 200)))
    with Mock(0):
        turns = [(_read_through("r2000"), _read_through("r200")) for _ in range(3)]
    long, short = zip(*turns, strict=True)
    for action in long[0][0]:
        seconds = (median(found[action] for found, _ in runs) for runs in (long, short))
        yield beside(f"{action}: 2,000 replies beside 200", *seconds, "ms", 3)
    megabytes = max(memory for _, memory in long) / 1e6
    target = f"< {_MEGABYTES} MB"
    yield alone("Peak memory: 2,000 replies", f"{megabytes:.0f} MB", target, megabytes < _MEGABYTES)


def _short_records(numbers):
    """Each says a word of its own, and words that all say."""
    algorithm = load_algorithm("democratic_majority")
    for number in numbers:
        record = Record(algorithm, at=time.time() - 1e6 + number * 10).ask(QUESTION)
        yield f"s{number}", record.round(says=f"See ticket{number}x. {prose()[:300]}")


def _seconds(path, found, look):
    async def timed():
        start = time.perf_counter()
        async with Store(path) as store:
            assert len(await look(store)) == found
        return time.perf_counter() - start

    return asyncio.run(timed())


def many_sessions():
    asyncio.run(_keep(_short_records(range(1000))))
    few = database_file().with_name("few.db")
    shutil.copy(database_file(), few)
    asyncio.run(_keep(_short_records(range(1000, 10_000))))
    for action, found, look in (
        ("List", 50, lambda store: store.listing()),
        ("Search for words in every session", 50, lambda store: store.search("orders postgres")),
        ("Search for a word in one", 1, lambda store: store.search("queue ticket7x")),
    ):
        measures = (partial(_seconds, path, found, look) for path in (database_file(), few))
        seconds = medians(*measures, times=21)
        yield beside(f"{action}: 10,000 sessions beside 1,000", *seconds, "ms", 3)
