"""Turns the seats that people write, such as `lab/qwen@skeptic`, into seats at a table."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path

from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import read_document
from roundtable_tui.consensus.algorithm import find_name, normalize_name
from roundtable_tui.consensus.facts import Frozen
from roundtable_tui.errors import InputError
from roundtable_tui.providers.routes import is_agent_cli
from roundtable_tui.session.state import USER
from roundtable_tui.session.table import Seat
from roundtable_tui.text import clean, one_line

MAX_SEATS = 64
MODERATOR = "Moderator"


class NoModelError(InputError):
    """A seat has no model, and neither the settings nor the command name one."""


class Agent(Frozen):
    """A seat as it is written. Every key is optional."""

    name: str | None = None
    model: str | None = None
    # The name of a built-in persona, or a persona in the person's own words.
    persona: str | None = None


class _Personas(Frozen):
    panels: dict[str, tuple[str, ...]]
    names: tuple[str, ...]
    personas: dict[str, str]


@cache
def _personas() -> _Personas:
    return read_document(Path(__file__).with_name("personas.yaml")).validate(_Personas)


def persona_briefs() -> dict[str, str]:
    return dict(_personas().personas)


def split_persona(written: str, settings: Settings) -> tuple[str, str | None]:
    """The model and the persona. Some model ids hold an `@` themselves."""
    written = one_line(clean(written))
    if not written or "://" in written:
        raise InputError(
            f"'{written}' is not a seat. Name a model, such as ollama/qwen3 or local; "
            "an address belongs under 'endpoints' in config.yaml."
        )
    model, _, persona = written.rpartition("@")
    if model and (
        find_name(persona, _personas().personas) or is_agent_cli(model, settings.harnesses)
    ):
        return model, persona
    return written, None


def make_seat(
    written: str, name: str, settings: Settings, persona: str = "", panel: str = ""
) -> Seat:
    """One seat. `persona` is for a seat that does not name its own."""
    model, own = split_persona(written, settings)
    persona = own or persona
    known = find_name(persona, _personas().personas)
    if known or not persona:
        brief = _personas().personas[known] if known else ""
    else:
        brief = persona if len(persona.split()) > 3 else f"You speak as the {persona}."
    return Seat(name=name, model=model, panel=panel, persona=one_line(persona, 40), brief=brief)


def assign_seats(
    panels: Sequence[tuple[str, Sequence[Agent]]], settings: Settings, taken: Iterable[str] = ()
) -> tuple[Seat, ...]:
    """A seat for each agent, with a free name, a model and a persona where it gave none."""
    used = [*taken, *(agent.name for _, agents in panels for agent in agents if agent.name)]
    names = chain(_personas().names, (f"Seat {number}" for number in count(13)))
    free = (name for name in names if not find_name(name, used))
    seats = []
    for panel, agents in panels:
        usual = _personas().panels.get(normalize_name(panel), (f"expert in {panel}",))
        for index, agent in enumerate(agents):
            if not (model := agent.model or settings.model):
                raise NoModelError("No model is set.")
            persona = usual[index % len(usual)]
            if agent.persona:
                model, persona = split_persona(model, settings)[0], agent.persona
            seats.append(
                make_seat(model, one_line(agent.name or next(free)), settings, persona, panel)
            )
    return tuple(seats)


def make_moderator(seats: Sequence[Seat], settings: Settings) -> Seat:
    model = settings.moderator or split_persona(settings.model or seats[0].model, settings)[0]
    return make_seat(model, MODERATOR, settings, "moderator")


def is_reserved(name: str) -> bool:
    return find_name(name, (MODERATOR, USER)) is not None
