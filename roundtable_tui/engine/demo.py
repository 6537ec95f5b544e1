"""The demo: scripted seats through the real engine, and labelled as scripted."""

import json
from pathlib import Path
from typing import Any

import yaml

from roundtable_tui.config.algorithms import load_algorithm
from roundtable_tui.config.constitution import project_folder
from roundtable_tui.config.seating import Agent, seat_moderator, seat_panels
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.models import Route
from roundtable_tui.engine.opening import Question
from roundtable_tui.providers.scripted import ScriptedProvider
from roundtable_tui.session.events import Event, Noted, SessionStarted
from roundtable_tui.session.table import Table, Workflow

SECONDS_PER_WORD = 0.14
_LABEL = "This is a demo: the seats read from a script. The counting and the verdict are real."


def demo_opening(workflow: Workflow = "debate") -> tuple[list[Event], Question]:
    """The events that start the demo's session, and its question."""
    script, settings = _script(workflow), Settings(model="scripted")
    panels = [
        (panel, [Agent(name=name) for name in names]) for panel, names in script["panels"].items()
    ]
    seats = seat_panels(panels, settings)
    start = SessionStarted(
        workflow=workflow,
        project=str(project_folder()),
        table=Table(name="Demo", seats=seats, moderator=seat_moderator(seats, settings)),
        algorithm=load_algorithm("democratic_majority"),
        scripted=True,
    )
    return [start, Noted(text=_LABEL)], Question(script["question"])


def demo_route(workflow: Workflow = "debate", pace: float = SECONDS_PER_WORD) -> Route:
    lines = {label: _reply(line) for label, line in _script(workflow)["lines"].items()}
    provider = ScriptedProvider(lines, pace)
    return lambda seat: (provider, seat)


def _script(workflow: Workflow) -> Any:
    path = Path(__file__).with_name("demos") / f"{workflow}.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def _reply(line: str | dict[str, Any]) -> str:
    """A line is prose alone, or its prose under `say` beside the keys of its block."""
    if isinstance(line, str):
        return line
    block = {key: value for key, value in line.items() if key != "say"}
    return f"{line['say']}\n\n```json\n{json.dumps(block)}\n```"
