"""Run the real `roundtable` command, measure it from its first chunk, and exit at the verdict."""

import asyncio
import json
import signal
from collections import defaultdict
from pathlib import Path

from benchmarks.apps import probe
from roundtable_tui.cli.main import main
from roundtable_tui.session.events import Judged
from roundtable_tui.tui.feed import Feed

# The chunks of each stream, as the screen received them.
RECEIVED_FILE = Path("received.json")


def instrument_feed():
    """Wrap the two methods through which the screen receives a session."""
    original_on_delta = Feed.on_delta
    original_on_event = Feed.on_event
    received = defaultdict(list)
    probe_task = None

    def on_delta(feed, delta):
        nonlocal probe_task
        if probe_task is None:
            probe_task = asyncio.create_task(probe.record_load())
        if delta.attempt in feed.streams:
            received[delta.attempt].append(delta.text)
        original_on_delta(feed, delta)

    def on_event(feed, event):
        original_on_event(feed, event)
        if isinstance(event, Judged):
            RECEIVED_FILE.write_text(json.dumps(list(received.values())))
            probe_task.add_done_callback(lambda _: signal.raise_signal(signal.SIGTERM))

    Feed.on_delta = on_delta
    Feed.on_event = on_event


if __name__ == "__main__":
    instrument_feed()
    main()
