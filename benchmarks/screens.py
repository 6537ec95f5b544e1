"""The app on a terminal: its first frame, and a table in full flow."""

import asyncio
import json
from collections import defaultdict
from statistics import median

from benchmarks.apps import probe
from benchmarks.apps.mock import OPENING, ballot, prose
from benchmarks.apps.probed import HEARD
from benchmarks.debates import QUESTION
from benchmarks.figures import alone, beside, medians
from benchmarks.scratch import ROUNDTABLE, Mock, program, seat
from benchmarks.terminal import Terminal
from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store
from tests.support.mock_server import Reply

_WORDS = 50 * probe.SECONDS
_APP = program("probed", QUESTION, "--option", "A jobs table", "--option", "A broker")
# Letters that nothing else draws.
_KEYS = "αβγδεζηθικλμνξπρστυφχψω"
_SLOWEST_KEY = 0.25


def first_frame():
    def seconds(command, text):
        with Terminal(command) as terminal:
            return terminal.until(text)

    def ours(prefix):
        seat(12, prefix)
        return seconds([ROUNDTABLE], "for commands")

    with Mock(0):
        httpx, litellm, bare = medians(
            lambda: ours("lab"),
            lambda: ours("openai"),
            lambda: seconds(program("bare"), "Nothing to see"),
            times=11,
        )
    yield beside("First frame, beside a bare Textual app", httpx, bare, "s", 2)
    yield beside("The same with litellm seats", litellm, bare, "s", 2)


def _probed(command):
    with Terminal(command) as terminal:
        terminal.until(OPENING)
        terminal.until_exit()
    return json.loads(probe.RESULT.read_text())


def streaming():
    with Mock(probe.SECONDS, _WORDS) as mock:
        plain = _probed(program("plain", mock.url))
        seat(12)
        httpx = _probed(_APP)
        seat(12, "openai")
        litellm = _probed(_APP)
    work = "The app, 12 seats at 50 chunks a second, beside the plain app"
    yield beside(f"{work}: CPU", httpx["cpu"], plain["cpu"], "%", 0.5)
    yield beside("The same: p99 loop lag", httpx["lag"], plain["lag"], "ms", 0.1)
    yield beside("The same through litellm: p99 loop lag", litellm["lag"], plain["lag"], "ms", 0.1)


async def _stored_chunks():
    chunks = defaultdict(list)
    async with Store(database_file()) as store:
        for piece in await store.pieces(await store.resolve("last")):
            chunks[piece.attempt].append(piece.text)
    return list(chunks.values())


def fifty_seats():
    sent = "".join(Reply(ballot(prose(_WORDS))).pieces())
    for way, prefix in (("httpx", "lab"), ("litellm", "openai")):
        seat(50, prefix)
        with Mock(probe.SECONDS, _WORDS), Terminal(_APP) as terminal:
            terminal.until(OPENING)
            waits = []
            for key in _KEYS:
                terminal.watch(0.27)
                terminal.press(key)
                waits.append(terminal.until(key))
            terminal.until_exit()
        copies = json.loads(HEARD.read_text()), asyncio.run(_stored_chunks())
        whole = min(sum("".join(chunks) == sent for chunks in copy) for copy in copies)
        work = f"50 seats through {way}: streams that reach screen and store whole"
        yield alone(work, f"{whole} of 50", "all", whole == 50)
        took = f"median {median(waits) * 1000:.0f} ms, slowest {max(waits) * 1000:.0f} ms"
        target = f"≤ {_SLOWEST_KEY * 1000:.0f} ms"
        yield alone("The same: key to screen", took, target, max(waits) <= _SLOWEST_KEY)
