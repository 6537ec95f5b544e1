"""Moves a feed through a timeline. It has no clock, no store and no widget."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable

from roundtable_tui.session.events import StreamDelta
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.replay.checkpoint import copy_feed
from roundtable_tui.tui.replay.timeline import LONGEST_WAIT, Place, Timeline

_MOST_CHECKPOINTS = 64


class Playhead:
    """After each move, `load` the pieces of the attempts that are `missing`."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.place = Place(0, 0)
        self.feed = Feed(lambda: self.place.now)
        # What each running attempt has yet to say. No other pieces are held.
        self._unsaid: dict[int, deque[StreamDelta]] = {}
        # By the number of their events, in order.
        self._checkpoints: dict[int, Feed] = {}
        # One pass to the end leaves checkpoints all along, so that no later seek has far to go.
        self.seek(timeline.after(len(timeline.log)))
        self.seek(timeline.after(0))

    @property
    def at_end(self) -> bool:
        return self.place.length == len(self.timeline.log)

    @property
    def missing(self) -> list[int]:
        return [attempt for attempt in self.feed.streams if attempt not in self._unsaid]

    def load(self, attempts: Iterable[int], pieces: Iterable[StreamDelta]) -> None:
        """Take all the pieces of these attempts. The playhead may have moved on meanwhile."""
        wanted = {attempt: deque[StreamDelta]() for attempt in set(attempts) & set(self.missing)}
        for piece in pieces:
            if piece.attempt in wanted:
                wanted[piece.attempt].append(piece)
        self._unsaid |= wanted
        self._stream()

    def play(self, seconds: float) -> None:
        """Let so much of the session's time pass, and skip the most of a long silence."""
        if self.at_end:
            return
        times, (length, now) = self.timeline.times, self.place
        if not self.missing:
            due = min([times[length], *(each[0].at for each in self._unsaid.values() if each)])
            now = max(now, due - LONGEST_WAIT)
        now = min(now + seconds, times[-1])
        self.seek(Place(bisect_right(times, now), now))

    def seek(self, place: Place) -> None:
        length = self.place.length
        nearest = max((each for each in self._checkpoints if each <= place.length), default=0)
        if place < self.place or nearest > length:
            length, self._unsaid = nearest, {}
            if nearest:
                copy_feed(self._checkpoints[nearest], self.feed)
        self.place = place
        self._hear(length, place.length)
        self._unsaid = {id: each for id, each in self._unsaid.items() if id in self.feed.streams}
        self._stream()

    def _hear(self, start: int, end: int) -> None:
        log = self.timeline.log
        spacing, latest = len(log) // _MOST_CHECKPOINTS, max(self._checkpoints, default=0)
        for length, event in enumerate(log[start:end], start + 1):
            self.feed.on_event(event)
            if length > latest + spacing and not self.feed.streams:
                self._checkpoints[latest := length] = copy_feed(self.feed, Feed())

    def _stream(self) -> None:
        for pieces in self._unsaid.values():
            while pieces and pieces[0].at <= self.place.now:
                self.feed.on_delta(pieces.popleft())
