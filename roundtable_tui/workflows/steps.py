"""What a workflow can want done. An event is a step too: it asks to be recorded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from roundtable_tui.session.events import Event, Stopped, TurnId
from roundtable_tui.session.state import Topic, Turn
from roundtable_tui.session.table import Seat
from roundtable_tui.workflows.prompts.prompt import Prompt


@dataclass(frozen=True, slots=True)
class Ask:
    """One turn for one seat. Its prompt is only built if the turn is really taken."""

    id: TurnId
    seat: Seat
    prompt: Callable[[], Prompt]


class RepoStep(NamedTuple):
    """Work in the repository that needs no model."""

    name: Literal["open_branch", "inspect"]
    build: int


Step = Event | Ask | RepoStep


def outstanding(topic: Topic, asks: Iterable[Ask]) -> list[Ask]:
    """The asks that have neither finished nor failed."""
    return [ask for ask in asks if not ((turn := topic.turns.get(ask.id)) and turn.is_over)]


def finished(topic: Topic, asks: Iterable[Ask]) -> list[Turn]:
    """The turns of the asks that were answered."""
    turns = (topic.turns.get(ask.id) for ask in asks)
    return [turn for turn in turns if turn and turn.status == "finished"]


def until_one_answers(topic: Topic, asks: Sequence[Ask]) -> list[Ask]:
    """The next of these stand-ins to try; nothing once one has answered or all have failed."""
    return [] if finished(topic, asks) else outstanding(topic, asks)[:1]


def give_up(turns: Iterable[TurnId], detail: str) -> Stopped:
    """Stop the run because all of these failed. Resuming asks them again."""
    return Stopped(cause="failed", detail=detail, retry=tuple(turns))
