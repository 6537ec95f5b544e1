"""The real `roundtable` command, measured from its first chunk. It leaves at the verdict."""

import asyncio
import json
import signal
from collections import defaultdict
from pathlib import Path

from benchmarks.apps import probe
from roundtable_tui.cli.main import main
from roundtable_tui.session.events import Judged
from roundtable_tui.tui.feed import Feed

HEARD = Path("heard.json")
_on_piece, _on_event = Feed.on_delta, Feed.on_event
_heard, _tasks = defaultdict(list), []


def _hear_piece(feed, piece):
    if not _tasks:
        _tasks.append(asyncio.create_task(probe.measure()))
    if piece.attempt in feed.streams:
        _heard[piece.attempt].append(piece.text)
    _on_piece(feed, piece)


def _hear_event(feed, event):
    _on_event(feed, event)
    if isinstance(event, Judged):
        HEARD.write_text(json.dumps(list(_heard.values())))
        _tasks[0].add_done_callback(lambda _: signal.raise_signal(signal.SIGTERM))


if __name__ == "__main__":
    Feed.on_delta, Feed.on_event = _hear_piece, _hear_event
    main()
