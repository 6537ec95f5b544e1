"""Measure stored sessions: one that is long, and a store that holds very many."""

import asyncio
import shutil
import time
from functools import partial
from statistics import mean, median
from typing import NamedTuple

from benchmarks.apps.mock import make_prose
from benchmarks.debates import QUESTION
from benchmarks.figures import absolute_figure, interleaved_medians, ratio_figure
from benchmarks.scratch import ROUNDTABLE, MockProcess
from benchmarks.terminal import Terminal
from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.config.paths import database_file
from roundtable_tui.session.events import TurnFinished
from roundtable_tui.session.records.table import Seat, Table
from roundtable_tui.session.records.turns import StreamDelta
from roundtable_tui.store.sessions import Store
from tests.support.mock_server import Reply
from tests.support.records import Record

_SEATS = tuple(Seat(name=f"Seat {n}", model="lab/m", panel=f"panel {n % 5}") for n in range(10))
_MAX_MEGABYTES = 200
_PAGE_UP = "\x1b[5~"
_HOME = "\x1b[H"
_END = "\x1b[F"
_CTRL_T = "\x14"


class _Browsing(NamedTuple):
    """What it cost to resume and replay one session."""

    seconds_by_action: dict[str, float]
    peak_memory_bytes: int


def _make_long_record(reply_count):
    """Make one topic of many rounds. Each reply has 1,000 bytes, streamed word by word."""
    record = Record(table=Table(seats=_SEATS, moderator=_SEATS[0])).ask(QUESTION)
    for number in range(reply_count // len(_SEATS)):
        record.round("AAAAAAAABB", says=f"For round {number + 1}.\n\n{make_prose()}")
    record.pieces = []
    for event in record.session.log:
        if isinstance(event, TurnFinished):
            record.pieces += _split_into_deltas(event)
    return record


def _split_into_deltas(turn):
    """Spread a finished turn's words over the second before its end."""
    words = Reply(turn.text).pieces()
    return [
        StreamDelta(turn.attempt, turn.at - 1 + index / len(words), "text", word)
        for index, word in enumerate(words)
    ]


async def _store_records(records):
    async with Store(database_file()) as store:
        for session_id, record in records:
            await record.keep(store, session_id)


def _time_keys(terminal, keys):
    """Press each key, and return the mean time until the screen is still."""
    seconds = []
    for key in keys:
        terminal.press(key)
        seconds.append(terminal.wait_until_still())
    return mean(seconds)


def _browse_session(session_id):
    seconds = {}
    with Terminal([ROUNDTABLE, "resume", session_id]) as terminal:
        seconds["Open"] = terminal.wait_for_text("or one seat")
        terminal.read_for(0.3)
        # Open the transcript.
        _time_keys(terminal, [_CTRL_T])
        seconds["Scroll"] = _time_keys(terminal, [_PAGE_UP, _PAGE_UP, _HOME, _END])
        resume_memory = terminal.peak_memory_bytes()
    with Terminal([ROUNDTABLE, "replay", session_id]) as terminal:
        seconds["Open a replay"] = terminal.wait_for_text("▶ Replay")
        terminal.press(" ")
        terminal.wait_for_text("Paused")
        terminal.read_for(0.3)
        seconds["Seek"] = _time_keys(terminal, ["9", "1", "5", _END, "3", "7"])
        return _Browsing(seconds, max(resume_memory, terminal.peak_memory_bytes()))


def measure_long_session():
    asyncio.run(_store_records((f"r{count}", _make_long_record(count)) for count in (2000, 200)))
    long_runs = []
    short_runs = []
    with MockProcess(call_seconds=0):
        for _ in range(3):
            long_runs.append(_browse_session("r2000"))
            short_runs.append(_browse_session("r200"))
    for action in long_runs[0].seconds_by_action:
        long = median(run.seconds_by_action[action] for run in long_runs)
        short = median(run.seconds_by_action[action] for run in short_runs)
        work = f"{action}: 2,000 replies beside 200"
        yield ratio_figure(work, long, short, unit="ms", max_ratio=3)
    megabytes = max(run.peak_memory_bytes for run in long_runs) / 1e6
    yield absolute_figure(
        "Peak memory: 2,000 replies",
        f"{megabytes:.0f} MB",
        f"< {_MAX_MEGABYTES} MB",
        is_met=megabytes < _MAX_MEGABYTES,
    )


def _make_short_records(numbers):
    """Yield sessions that each hold one unique word, and many words that all of them share."""
    algorithm = load_algorithm("democratic_majority")
    for number in numbers:
        record = Record(algorithm, at=time.time() - 1e6 + number * 10).ask(QUESTION)
        yield f"s{number}", record.round(says=f"See ticket{number}x. {make_prose()[:300]}")


def _time_query(database, query, expected_rows):
    async def open_and_query():
        start = time.perf_counter()
        async with Store(database) as store:
            assert len(await query(store)) == expected_rows
        return time.perf_counter() - start

    return asyncio.run(open_and_query())


def measure_many_sessions():
    asyncio.run(_store_records(_make_short_records(range(1000))))
    small_database = database_file().with_name("small.db")
    shutil.copy(database_file(), small_database)
    asyncio.run(_store_records(_make_short_records(range(1000, 10_000))))
    for action, expected_rows, query in (
        ("List", 50, lambda store: store.listing()),
        ("Search for words in every session", 50, lambda store: store.search("orders postgres")),
        ("Search for a word in one", 1, lambda store: store.search("queue ticket7x")),
    ):
        large, small = interleaved_medians(
            partial(_time_query, database_file(), query, expected_rows),
            partial(_time_query, small_database, query, expected_rows),
            repeats=21,
        )
        work = f"{action}: 10,000 sessions beside 1,000"
        yield ratio_figure(work, large, small, unit="ms", max_ratio=3)
