"""The demos: scripted seats through the real engine, and labelled as scripted."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import yaml

from roundtable_tui.config.algorithms.load import DEFAULT_ALGORITHM, load_algorithm
from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.config.constitution.seating import Agent, assign_seats, make_moderator
from roundtable_tui.config.paths import data_folder
from roundtable_tui.config.settings import Settings
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.routes import Route
from roundtable_tui.providers.scripted import ScriptedProvider, ScriptedReply
from roundtable_tui.session.events import Event, Noted, SessionStarted
from roundtable_tui.session.table import Crew, QuorumRules, Seat, Table
from roundtable_tui.session.traits import DEFAULT_WORKFLOW
from roundtable_tui.setup.run_options import Question
from roundtable_tui.workflows import code, team
from roundtable_tui.workflows.quorum import steps
from roundtable_tui.workflows.registry import WORKFLOWS
from roundtable_tui.workspace.worktree import GIT

SECONDS_PER_WORD = 0.14
_SCRIPTS = Path(__file__).with_name("demos")
_MODEL = "scripted"
_LABEL = "This is a demo: the seats read from a script. The counting and the verdict are real."


def demo_start(workflow: str = DEFAULT_WORKFLOW) -> tuple[list[Event], Question]:
    """The events that start the demo's session, and its question."""
    script, settings = _script(workflow), Settings(model=_MODEL)
    panels = [(name, [Agent(name=n) for n in names]) for name, names in script["panels"].items()]
    seats = assign_seats(panels, settings)
    algorithms = {
        "debate": load_algorithm(DEFAULT_ALGORITHM),
        "code": code.ALGORITHM,
        "team": team.ALGORITHM,
    }
    if workflow != "debate":
        roles = zip(seats, team.PERSONAS if workflow == "team" else [""] * len(seats), strict=True)
        seats = tuple(seat.model_copy(update={"persona": role}) for seat, role in roles)
    builds = "implementer" in script
    implementer = Seat(name=script["implementer"], model=_MODEL) if builds else None
    start = SessionStarted(
        workflow=workflow,
        project=str(_scratch_repository() if builds else project_folder()),
        table=Table(name="Demo", seats=seats, moderator=make_moderator(seats, settings)),
        algorithm=algorithms.get(workflow) or steps.strategy_algorithm("majority"),
        scripted=True,
        quorum=QuorumRules(judge=Seat(name="Judge", model=_MODEL)),
        crew=Crew(implementer=implementer, check=script.get("check")),
        cycles=script.get("cycles", 1),
    )
    return [start, Noted(text=_LABEL)], Question(script["question"])


def demo_route(workflow: str = DEFAULT_WORKFLOW, pace: float = SECONDS_PER_WORD) -> Route:
    script = _script(workflow)
    lines = {label: _line(line) for label, line in script["lines"].items()}
    provider = ScriptedProvider(lines, pace / script.get("speed", 1))
    return lambda seat: (provider, seat)


def _script(name: str) -> Any:
    path = Path(__file__).with_name("demos") / f"{name}.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def _line(written: str | dict[str, Any]) -> ScriptedReply:
    """Prose alone; or prose under `say`, files under `write`, and the keys of its block."""
    fields: dict[str, Any] = {"say": written} if isinstance(written, str) else dict(written)
    prose, files = fields.pop("say"), fields.pop("write", {})
    return ScriptedReply(prose, f"\n\n```json\n{json.dumps(fields)}\n```" if fields else "", files)


def _scratch_repository() -> Path:
    """A small project of the demo's own, so that it never builds in the person's."""
    folder = data_folder().resolve() / "demo"
    # A fixed date gives it the same first commit on every machine.
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        if not (folder / ".git").exists():
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in _script("repository").items():
                (folder / name).write_text(text, encoding="utf-8")
            for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
                command = [*GIT, *arguments]
                subprocess.run(
                    command, cwd=folder, env=env | dates, capture_output=True, check=True
                )
    except (OSError, subprocess.CalledProcessError) as error:
        raise RoundtableError(f"This demo needs git, and a folder at {folder}: {error}") from None
    return folder


def demo_names() -> list[str]:
    """Return the workflows that have a demo script."""
    return [name for name in WORKFLOWS if (_SCRIPTS / f"{name}.yaml").exists()]
