"""The screen's copy of a session: its folded state, its streamed text and its clock."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import assert_never

from roundtable_tui.consensus.judge import judge
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.engine.listener import Listener, Progress
from roundtable_tui.replies.scanning.prose import extract_document, extract_preview
from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.reports.transcript.narration import narrate_event
from roundtable_tui.session import events as e
from roundtable_tui.session.fold import apply
from roundtable_tui.session.records.turns import StreamDelta, TurnId
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.session.turn import SeatQuestion
from roundtable_tui.workflows.registry import session_from_log

FRAME_SECONDS = 1 / 10
_THINKING_CHARS_KEPT = 4000
# These are drawn in the card and the conversation, and leave a seat's own place as it was.
_TASKS_OUTSIDE_DEBATE = ("write_up", "conversation")
# After one of these, the user has moved on from a seat's answer.
_MOVES_ON = (
    e.TopicOpened,
    e.PersonSpoke,
    e.RoundRequested,
    e.PersonRuled,
    e.TopicReopened,
    e.WriteUpSet,
    e.BuildRequested,
)


class Stream:
    """What one attempt has streamed so far."""

    def __init__(self, extract_prose: Callable[[str], str] = extract_preview) -> None:
        self._extract_prose = extract_prose
        self.text = ""
        self.thinking = ""
        self.activity = ""
        # The kind of the latest delta.
        self.latest_kind = "thinking"
        self._prose = ""
        # The length that `text` had when `_prose` was extracted from it.
        self._parsed_length = 0

    def add(self, delta: StreamDelta) -> None:
        self.latest_kind = kind = delta.kind
        match kind:
            case "text":
                self.text += delta.text
            case "activity":
                self.activity = delta.text
            case "thinking":
                if len(self.thinking) > 2 * _THINKING_CHARS_KEPT:
                    self.thinking = self.thinking[-_THINKING_CHARS_KEPT:]
                self.thinking += delta.text
            case _:
                assert_never(kind)

    @property
    def prose(self) -> str:
        """The text without its thinking and its structured block."""
        # A long reply must grow by more before it is parsed again, which bounds a frame's cost.
        min_growth = self._parsed_length // 4000 * 20
        if len(self.text) - self._parsed_length > min_growth:
            self._prose = self._extract_prose(self.text)
            self._parsed_length = len(self.text)
        return self._prose


class Feed(Listener):
    """Folds its own copy of a session, from the engine's events or from a replay's.

    After a change it calls its `watchers`, at most once a frame. While nothing changes and no
    seat is working, it calls nobody.
    """

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        # Returns the session's time, on the same scale as its events' timestamps.
        self.clock = clock
        # The session's id in the store. Whoever feeds it sets this.
        self.session_id = ""
        self.watchers: list[Callable[[], object]] = []
        # Goes up with every change, except for streamed text and the passing of time.
        self.version = 0
        self._frame: asyncio.TimerHandle | None = None
        self._last_frame_time = 0.0
        self._clear()

    def _clear(self) -> None:
        self.session: Session | None = None
        # The attempts that are running, by number.
        self.streams: dict[int, Stream] = {}
        self.progress: Progress | None = None
        # An error that ended the run and could not be recorded as an event.
        self.fault = ""
        # The current topic's notes, and each seat's latest turn in that topic.
        self.notes: list[str] = []
        self.latest_turns: dict[str, TurnId] = {}
        # Whether the user's last question to a seat, and its answer, are in view.
        self.shows_answer = False
        # The algorithm that the user has chosen for the review after this one. No event holds it.
        self.next_review_algorithm = ""
        # Replies are slow to format, so they stay as events until `transcript_entry` is called.
        self.transcript: list[Entry | e.Event] = []
        # By the part's number, or None for a topic without parts.
        self._provisional_verdicts: dict[int | None, Verdict] = {}

    def reset(self, events: Iterable[e.Event] = (), deltas: Iterable[StreamDelta] = ()) -> None:
        """Replace the whole state. Only the deltas of attempts that are still running matter."""
        self._clear()
        for event in events:
            self.on_event(event)
        for delta in deltas:
            self.on_delta(delta)
        self._mark_changed()

    def on_event(self, event: e.Event) -> None:
        if self.session is None or isinstance(event, e.SessionStarted):
            self._clear()
            self.session = session_from_log([event])
        else:
            apply(self.session, event)
            if isinstance(event, e.AttemptEnding):
                self._end_attempt(event)
            else:
                self._update_display_state(self.session, event)
                self._update_answer_in_view(event)
                if entry := narrate_event(self.session, event):
                    self.transcript.append(entry)
        self._provisional_verdicts.clear()
        self._mark_changed()

    def set_next_review_algorithm(self, name: str) -> None:
        self.next_review_algorithm = name
        self._mark_changed()

    def _end_attempt(self, event: e.AttemptEnding) -> None:
        self.streams.pop(event.attempt, None)
        self._follow_running_turn(event.turn)
        if isinstance(event, e.LookAsked):
            return  # The transcript shows it with its results.
        # An attempt that was stopped before its first word is left out of the transcript.
        if isinstance(event, e.TurnFinished) or event.text or event.error:
            self.transcript.append(event)

    def _follow_running_turn(self, ended: TurnId) -> None:
        """A seat of a review has several turns at once, and is at work until the last has ended."""
        topic = self.topic
        if not (topic and topic.review) or self.latest_turns.get(ended.seat) != ended:
            return
        for id, turn in topic.turns.items():
            if (id.seat, id.task) == (ended.seat, ended.task) and not turn.is_over:
                self.latest_turns[id.seat] = id

    def _update_display_state(self, session: Session, event: e.Event) -> None:
        """Track the streams, notes and latest turns. Most events concern none of them."""
        if isinstance(event, e.TurnStarted):
            is_in_debate = event.turn.task not in _TASKS_OUTSIDE_DEBATE
            self.streams[event.attempt] = Stream() if is_in_debate else Stream(extract_document)
            if is_in_debate and session.topic_of(event) is session.topic:
                self.latest_turns[event.turn.seat] = event.turn
        elif isinstance(event, e.Resumed):
            # A crash leaves attempts that never ended.
            self.streams.clear()
        elif isinstance(event, e.Noted):
            self.notes.append(event.text)
        # Notes from before the first question belong to the first topic.
        elif isinstance(event, e.TopicOpened) and len(session.topics) > 1:
            self.notes = []
            self.latest_turns = {}

    def _update_answer_in_view(self, event: e.Event) -> None:
        is_decision = isinstance(event, e.Judged) and event.verdict.outcome == "decided"
        if isinstance(event, e.SeatAsked):
            self.shows_answer = True
        elif (is_decision or isinstance(event, _MOVES_ON)) and not self.awaited_questions:
            self.shows_answer = False
        elif isinstance(event, e.Resumed) and self.awaited_questions:
            self.shows_answer = True

    def hide_answer(self) -> None:
        self.shows_answer = False
        self._mark_changed()

    def on_delta(self, delta: StreamDelta) -> None:
        if stream := self.streams.get(delta.attempt):
            stream.add(delta)
            self._schedule_frame()

    def on_progress(self, progress: Progress | None) -> None:
        self.progress = progress
        self._mark_changed()

    def on_fault(self, message: str) -> None:
        self.fault = message
        self._mark_changed()

    def transcript_entry(self, index: int) -> Entry:
        """Return one entry of the transcript, formatting it on first use."""
        item = self.transcript[index]
        if isinstance(item, Entry):
            return item
        assert self.session
        entry = narrate_event(self.session, item) or Entry("note", "")
        self.transcript[index] = entry
        return entry

    @property
    def topic(self) -> Topic | None:
        return self.session.topic if self.session else None

    @property
    def shows_review(self) -> bool:
        return self.topic is not None and self.topic.review is not None

    @property
    def shows_only_findings(self) -> bool:
        """Whether a review is judged, and has findings that take the seats' place."""
        topic = self.topic
        return topic is not None and topic.state == "reviewed" and bool(topic.parts)

    @property
    def is_running(self) -> bool:
        """Whether any model is working, as far as the log shows."""
        return self.is_debating or self.is_writing_up or bool(self.awaited_questions)

    @property
    def is_debating(self) -> bool:
        """Whether the seats are working towards a verdict, or on a build."""
        session = self.session
        if not (session and session.topic) or session.stop or self.fault:
            return False
        if session.summary is not None or session.needs_approval:
            return False
        # A judged review's outcome takes a pass over all its findings.
        return session.topic.state != "reviewed" and session.outcome == "paused"

    @property
    def is_writing_up(self) -> bool:
        """Whether the moderator is writing up the current topic's decision."""
        session = self.session
        if not (session and session.topic) or session.stop or self.fault:
            return False
        return session.summary is None and session.topic.write_up_state == "due"

    @property
    def awaited_questions(self) -> list[SeatQuestion]:
        """The user's questions in the current topic that a seat is answering."""
        if self.topic is None or self.fault:
            return []
        return [question for question in self.topic.unanswered_questions if not question.is_paused]

    @property
    def recorded_verdict(self) -> Verdict | None:
        """The current round's verdict, once it has one."""
        return self.recorded_verdict_of(self.topic) if self.topic else None

    @property
    def current_verdict(self) -> Verdict | None:
        """The recorded verdict, or else a provisional one from the ballots that are in."""
        return self.current_verdict_of(self.topic) if self.topic else None

    @staticmethod
    def recorded_verdict_of(part: Topic) -> Verdict | None:
        """As `recorded_verdict`, for the current topic or one of its parts."""
        if part.verdict is None and part.round:
            return part.round.verdict
        return part.verdict

    def current_verdict_of(self, part: Topic) -> Verdict | None:
        """As `current_verdict`. Where there are parts, only they have provisional verdicts."""
        if recorded := self.recorded_verdict_of(part):
            return recorded
        session = self.session
        if session is None or part.round is None or part.parts:
            return None
        if part.part not in self._provisional_verdicts:
            verdict = judge(session.algorithm_of(part), session.facts(part))
            self._provisional_verdicts[part.part] = verdict
        return self._provisional_verdicts[part.part]

    def _mark_changed(self) -> None:
        self.version += 1
        self._schedule_frame()

    def _schedule_frame(self) -> None:
        if self._frame is None and self.watchers:
            self._frame = asyncio.get_running_loop().call_later(FRAME_SECONDS, self._run_frame)

    def _run_frame(self) -> None:
        self._frame = None
        for watcher in self.watchers:
            watcher()
        # Spinners and countdowns need frames, unless a paused replay has stopped the clock.
        now = self.clock()
        if self.is_running and now != self._last_frame_time:
            self._schedule_frame()
        self._last_frame_time = now
