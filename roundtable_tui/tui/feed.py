"""All that the screen knows of a session: its events, its streamed text, and the time."""

import asyncio
import time
from collections.abc import Callable, Iterable

from roundtable_tui.consensus.judge import judge
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.engine.listener import Listener, Progress
from roundtable_tui.replies.prose import extract_preview
from roundtable_tui.reports.text.narration import Entry, narrate_event
from roundtable_tui.session import events as e
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.workflows.registry import session_from_log

FRAME_SECONDS = 1 / 10
_THOUGHT_KEPT = 4000


class Stream:
    """What an attempt has given so far."""

    def __init__(self) -> None:
        self.text = self.thinking = self.activity = ""
        # The kind of the latest piece.
        self.doing = "thinking"
        self._prose, self._read = "", 0

    def add(self, piece: e.StreamDelta) -> None:
        self.doing = piece.kind
        if piece.kind == "text":
            self.text += piece.text
        elif piece.kind == "activity":
            self.activity = piece.text
        else:
            if len(self.thinking) > 2 * _THOUGHT_KEPT:
                self.thinking = self.thinking[-_THOUGHT_KEPT:]
            self.thinking += piece.text

    @property
    def prose(self) -> str:
        # A very long reply is read again less often, so that a frame's cost stays bounded.
        if len(self.text) - self._read > self._read // 4000 * 20:
            self._prose, self._read = extract_preview(self.text), len(self.text)
        return self._prose


class Feed(Listener):
    """Its own fold of a session, fed live by the engine or from the record by a replay.

    Watchers are called on one shared clock, and not at all while nothing moves.
    """

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        # The session's time, in the seconds of its events.
        self.clock = clock
        self.watchers: list[Callable[[], object]] = []
        # Counts every change but streamed text and the time.
        self.version = 0
        self._frame: asyncio.TimerHandle | None = None
        self._ticked = 0.0
        self._clear()

    def _clear(self) -> None:
        self.session: Session | None = None
        self.streams: dict[int, Stream] = {}
        self.progress: Progress | None = None
        # What broke the run, where the log could not take it.
        self.fault = ""
        # The present topic's notes, and each seat's latest turn in it.
        self.notes: list[str] = []
        self.latest: dict[str, e.TurnId] = {}
        # Replies stay as events until `entry` is asked for them.
        self.story: list[Entry | e.Event] = []
        self._provisional: Verdict | None = None

    def reset(self, events: Iterable[e.Event] = (), pieces: Iterable[e.StreamDelta] = ()) -> None:
        """Replace the whole state. Only the pieces of attempts that are still running matter."""
        self._clear()
        for event in events:
            self.on_event(event)
        for piece in pieces:
            self.on_delta(piece)
        self._changed()

    def on_event(self, event: e.Event) -> None:
        if self.session is None or isinstance(event, e.SessionStarted):
            self._clear()
            self.session = session_from_log([event])
        else:
            apply(self.session, event)
            self._hear(self.session, event)
        self._provisional = None
        self._changed()

    def _hear(self, session: Session, event: e.Event) -> None:
        match event:
            case e.TurnStarted():
                self.streams[event.attempt] = Stream()
                self.latest[event.turn.seat] = event.turn
            case e.TurnFinished() | e.TurnFailed() | e.AttemptLost():
                self.streams.pop(event.attempt, None)
                # An attempt that was stopped before its first word is not worth telling.
                if event.text or isinstance(event, e.TurnFinished) or event.error:
                    self.story.append(event)
                return
            case e.Resumed():
                # A crash leaves attempts that never ended.
                self.streams.clear()
            case e.Noted():
                self.notes.append(event.text)
            case e.TopicOpened() if len(session.topics) > 1:
                self.notes, self.latest = [], {}
        if entry := narrate_event(session, event):
            self.story.append(entry)

    def on_delta(self, piece: e.StreamDelta) -> None:
        if stream := self.streams.get(piece.attempt):
            stream.add(piece)
            self._want_frame()

    def on_progress(self, progress: Progress | None) -> None:
        self.progress = progress
        self._changed()

    def on_fault(self, message: str) -> None:
        self.fault = message
        self._changed()

    def entry(self, index: int) -> Entry:
        """One part of the story."""
        told = self.story[index]
        if not isinstance(told, Entry):
            assert self.session
            told = self.story[index] = narrate_event(self.session, told) or Entry("note", "")
        return told

    @property
    def topic(self) -> Topic | None:
        return self.session.topic if self.session else None

    @property
    def is_running(self) -> bool:
        """Whether the seats are at work, as far as the log tells."""
        session = self.session
        if not (session and session.topic) or session.stop or self.fault:
            return False
        is_at_rest = session.summary is not None or session.needs_approval
        return not is_at_rest and session.outcome == "paused"

    @property
    def recorded_verdict(self) -> Verdict | None:
        """The present round's verdict, once it has one."""
        topic = self.topic
        if topic is None:
            return None
        return topic.verdict or (topic.round.verdict if topic.round else None)

    @property
    def count(self) -> Verdict | None:
        """The recorded verdict; or else a provisional one, from the ballots that are in."""
        session, topic = self.session, self.topic
        if self.recorded_verdict or not (session and topic and topic.round):
            return self.recorded_verdict
        if self._provisional is None:
            self._provisional = judge(session.algorithm_of(topic), session.facts(topic))
        return self._provisional

    def _changed(self) -> None:
        self.version += 1
        self._want_frame()

    def _want_frame(self) -> None:
        if self._frame is None and self.watchers:
            self._frame = asyncio.get_running_loop().call_later(FRAME_SECONDS, self._tick)

    def _tick(self) -> None:
        self._frame = None
        for watcher in self.watchers:
            watcher()
        before, self._ticked = self._ticked, self.clock()
        if self.is_running and self._ticked != before:
            self._want_frame()
