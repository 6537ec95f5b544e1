"""The one way in: a session's state gives its next steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Workflow
from roundtable_tui.workflows import code, debate, team
from roundtable_tui.workflows.quorum import steps
from roundtable_tui.workflows.shared import building
from roundtable_tui.workflows.steps import Step

_Stage = Callable[[Session, Topic], Sequence[Step]]


@dataclass(frozen=True)
class _Agenda:
    decide: _Stage
    # A decision goes on to a build without the person asking for one.
    builds: bool = False
    after_build: _Stage = lambda session, topic: []


_AGENDAS: dict[Workflow, _Agenda] = {
    "debate": _Agenda(debate.next_steps),
    "code": _Agenda(code.next_steps, builds=True),
    "team": _Agenda(team.next_steps, builds=True, after_build=team.next_cycle),
    "quorum": _Agenda(steps.next_steps),
    "loop": _Agenda(steps.next_steps, builds=True, after_build=steps.next_iteration),
}


def next_steps(session: Session) -> Sequence[Step]:
    """All that should be under way now. With no steps, the session waits for the person."""
    topic, agenda = session.topic, _AGENDAS[session.start.workflow]
    if topic is None or session.stop or session.summary is not None:
        return []
    if topic.decision is None or topic.unjudged:
        return agenda.decide(session, topic)
    if session.build:
        return building.next_steps(session, topic, session.build)
    if topic.build:
        return agenda.after_build(session, topic)
    return [building.request(session, topic.decision, session.crew)] if agenda.builds else []
