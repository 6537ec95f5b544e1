"""Measure the app on a terminal: its first frame, and a full table while it streams."""

import asyncio
import json
from collections import defaultdict
from statistics import median

from benchmarks.apps import probe
from benchmarks.apps.mock import FIRST_WORD, make_ballot, make_prose
from benchmarks.apps.probed import RECEIVED_FILE
from benchmarks.debates import OPTION_ARGUMENTS, QUESTION
from benchmarks.figures import absolute_figure, interleaved_medians, ratio_figure
from benchmarks.scratch import ROUNDTABLE, MockProcess, app_command, write_constitution
from benchmarks.terminal import Terminal
from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store
from tests.support.mock_server import Reply

_CHUNKS_PER_SECOND = 50
_WORD_COUNT = _CHUNKS_PER_SECOND * probe.SECONDS
# Otherwise the app would ask whether the seats may read the probe's files.
_PROBED_APP = app_command("probed", QUESTION, *OPTION_ARGUMENTS, "--no-read")
# Letters that nothing else on the screen uses.
_KEYS = "αβγδεζηθικλμνξπρστυφχψω"
_MAX_KEY_SECONDS = 0.25
_MAX_FIRST_FRAME_RATIO = 1.7


def _time_until_drawn(command, text):
    with Terminal(command) as terminal:
        return terminal.wait_for_text(text)


def _time_first_frame(provider):
    write_constitution(12, provider)
    return _time_until_drawn([ROUNDTABLE], "for commands")


def measure_first_frame():
    with MockProcess(call_seconds=0):
        httpx, litellm, bare = interleaved_medians(
            lambda: _time_first_frame("lab"),
            lambda: _time_first_frame("openai"),
            lambda: _time_until_drawn(app_command("bare"), "Nothing to see"),
            repeats=11,
        )
    for work, seconds in (
        ("First frame, beside a bare Textual app", httpx),
        ("The same with litellm seats", litellm),
    ):
        yield ratio_figure(work, seconds, bare, unit="s", max_ratio=_MAX_FIRST_FRAME_RATIO)


def _run_with_probe(command):
    """Run an app that measures itself, and return its `cpu` and `lag`."""
    with Terminal(command) as terminal:
        terminal.wait_for_text(FIRST_WORD)
        terminal.wait_for_exit()
    return json.loads(probe.RESULT_FILE.read_text())


def measure_streaming():
    with MockProcess(probe.SECONDS, _WORD_COUNT) as mock:
        plain = _run_with_probe(app_command("plain", mock.url))
        write_constitution(12)
        httpx = _run_with_probe(_PROBED_APP)
        write_constitution(12, "openai")
        litellm = _run_with_probe(_PROBED_APP)
    work = "The app, 12 seats at 50 chunks a second, beside the plain app: CPU"
    yield ratio_figure(work, httpx["cpu"], plain["cpu"], unit="%", max_ratio=0.5)
    work = "The same: p99 loop lag"
    yield ratio_figure(work, httpx["lag"], plain["lag"], unit="ms", max_ratio=0.1)
    work = "The same through litellm: p99 loop lag"
    yield ratio_figure(work, litellm["lag"], plain["lag"], unit="ms", max_ratio=0.1)


async def _load_stored_streams():
    """Return the chunks of each stream in the latest session."""
    streams = defaultdict(list)
    async with Store(database_file()) as store:
        for delta in await store.pieces(await store.resolve("last")):
            streams[delta.attempt].append(delta.text)
    return list(streams.values())


def _count_complete(streams):
    sent = "".join(Reply(make_ballot(make_prose(_WORD_COUNT))).pieces())
    return sum("".join(chunks) == sent for chunks in streams)


def _time_keys_while_streaming():
    """Run a debate in the app, and return how long each typed key took to be drawn."""
    with MockProcess(probe.SECONDS, _WORD_COUNT), Terminal(_PROBED_APP) as terminal:
        terminal.wait_for_text(FIRST_WORD)
        delays = []
        for key in _KEYS:
            terminal.read_for(0.27)
            terminal.press(key)
            delays.append(terminal.wait_for_text(key))
        terminal.wait_for_exit()
    return delays


def measure_fifty_seats():
    for transport, provider in (("httpx", "lab"), ("litellm", "openai")):
        write_constitution(50, provider)
        delays = _time_keys_while_streaming()
        on_screen = _count_complete(json.loads(RECEIVED_FILE.read_text()))
        in_store = _count_complete(asyncio.run(_load_stored_streams()))
        complete = min(on_screen, in_store)
        work = f"50 seats through {transport}: streams that reach screen and store whole"
        yield absolute_figure(work, f"{complete} of 50", "all", is_met=complete == 50)
        yield absolute_figure(
            "The same: key to screen",
            f"median {median(delays) * 1000:.0f} ms, slowest {max(delays) * 1000:.0f} ms",
            f"≤ {_MAX_KEY_SECONDS * 1000:.0f} ms",
            is_met=max(delays) <= _MAX_KEY_SECONDS,
        )
