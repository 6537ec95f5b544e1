"""A log laid out in a line: where each event lies, what is marked, and where steps stop."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from roundtable_tui.session import events as e
from roundtable_tui.session.parsed_replies import Ballot

# In seconds. No silence is played for longer.
LONGEST_WAIT = 2.0
# The most of the line, in seconds, that the seats get for working from one event to the next.
_LONGEST_WORK = 30.0

Kind = Literal["ballot", "changed", "switch", "decided", "escalated", "halted", "ruling"]
Step = Literal["turn", "round"]

_ENDS_ATTEMPT = (e.TurnFinished, e.TurnFailed, e.AttemptLost)
_ENDS_TURN = (e.TurnFinished, e.TurnFailed)
_ENDS_ROUND = (e.TopicOpened, e.RoundOpened, e.PersonSpoke, e.PersonRuled, e.BuildRequested)


class Place(NamedTuple):
    """A moment: so many events have happened, and the session's clock reads `now`."""

    length: int
    now: float


class Mark(NamedTuple):
    # The number of events up to and with the marked one.
    length: int
    kind: Kind
    vote: str = ""


class Timeline:
    """It reads events alone, so laying out a long session folds nothing."""

    def __init__(self, log: Sequence[e.Event]) -> None:
        self.log = log
        # A clock that was set back must not turn the order round.
        self.times = list(accumulate((event.at for event in log), max))
        self.first = next(iter(self._ending_with(e.TopicOpened)), len(log))
        self.marks = list(_marks(log))
        self.turns = self._ending_with(*_ENDS_TURN)
        self.rounds: dict[int, int] = {}
        number = 0
        for length in self._ending_with(e.TopicOpened, e.RoundOpened):
            number = number + 1 if type(log[length - 1]) is e.RoundOpened else 0
            if number:
                self.rounds[length] = number
        ends = (self.first, len(log))
        round_ends = (length - 1 for length in self._ending_with(*_ENDS_ROUND))
        self._stops: dict[Step, list[int]] = {
            "turn": sorted({*ends, *self.turns, *(mark.length for mark in self.marks)}),
            "round": sorted({*ends, *(length for length in round_ends if self._follows(length))}),
        }
        self._offsets = list(accumulate(self._spans()))

    def _ending_with(self, *kinds: type) -> list[int]:
        return [length for length, event in enumerate(self.log, 1) if type(event) in kinds]

    def _follows(self, length: int) -> bool:
        """Whether there is something to see here, and not only what the person has just said."""
        return length > self.first and type(self.log[length - 1]) not in _ENDS_ROUND

    def _spans(self) -> list[float]:
        """How much of the line leads up to each event."""
        spans, running = [], set[int]()
        for index, event in enumerate(self.log):
            if type(event) is e.Resumed:
                running.clear()
            gap = self.times[index] - self.times[index - 1] if index >= self.first else 0
            spans.append(min(gap, _LONGEST_WORK if running else LONGEST_WAIT))
            if type(event) is e.TurnStarted:
                running.add(event.attempt)
            elif type(event) in _ENDS_ATTEMPT:
                running.discard(getattr(event, "attempt", 0))
        # Ballots come in bursts, and each needs room of its own to be seen and clicked.
        apart = {*(mark.length for mark in self.marks), *self.rounds, len(self.log)}
        room = max(sum(spans), 1) / len(apart)
        return [span + room * (length in apart) for length, span in enumerate(spans, 1)]

    def after(self, length: int) -> Place:
        """The moment of an event. Nothing lies before the first question."""
        length = min(max(length, self.first), len(self.log))
        return Place(length, self.times[length - 1])

    def step(self, place: Place, step: Step, *, forwards: bool) -> Place:
        stops = self._stops[step]
        if forwards:
            return self.after(stops[min(bisect_right(stops, place.length), len(stops) - 1)])
        has_moved_on = place.now > self.times[place.length - 1]
        return self.after(stops[max(bisect_left(stops, place.length + has_moved_on) - 1, 0)])

    def share(self, place: Place) -> float:
        """How far along the line a moment is, from 0 to 1."""
        at = place.length
        if at == len(self.log):
            return 1
        gap = self.times[at] - self.times[at - 1]
        part = (place.now - self.times[at - 1]) / gap if gap else 0
        return _between(self._offsets, at, part) / self._offsets[-1]

    def place(self, share: float) -> Place:
        """The moment that lies so far along the line."""
        offset = share * self._offsets[-1]
        at = bisect_right(self._offsets, offset)
        if share <= 0 or at == len(self.log):
            return self.after(0 if share <= 0 else at)
        part = (offset - self._offsets[at - 1]) / (self._offsets[at] - self._offsets[at - 1])
        return Place(at, _between(self.times, at, part))


def _between(values: Sequence[float], at: int, part: float) -> float:
    return values[at - 1] + part * (values[at] - values[at - 1])


def _marks(log: Sequence[e.Event]) -> Iterator[Mark]:
    votes: dict[tuple[int, str], str] = {}
    for length, event in enumerate(log, 1):
        if type(event) is e.TurnFinished and isinstance(event.reading, Ballot):
            voter, vote = (event.turn.topic, event.turn.seat), event.reading.vote
            yield Mark(length, "ballot" if votes.get(voter, vote) == vote else "changed", vote)
            votes[voter] = vote
        elif type(event) is e.Judged and not event.verdict.ruled:
            if (outcome := event.verdict.outcome) in ("decided", "escalated", "halted"):
                yield Mark(length, outcome)
        elif type(event) is e.PersonRuled:
            # A ruling takes effect with the verdict that follows it.
            yield Mark(
                length + any(type(n) is e.Judged for n in log[length : length + 1]), "ruling"
            )
        elif type(event) is e.AlgorithmSwitched:
            yield Mark(length, "switch")
        elif type(event) is e.BuildEscalated:
            yield Mark(length, "escalated")
        elif type(event) is e.BuildEnded and event.result == "done":
            yield Mark(length, "decided")
