"""Parse a seat reference: the string that the user types to name a seat's model.

| Reference            | Kind      | Name   | Model       | Persona |
|----------------------|-----------|--------|-------------|---------|
| `lab/qwen@skeptic`   | endpoint  | lab    | qwen        | skeptic |
| `claude:opus`        | agent_cli | claude | opus        |         |
| `local:tiny`         | embedded  | local  | tiny        |         |
| `anthropic/claude-x` | litellm   |        | (all of it) |         |

The first row that matches wins. This module imports only the standard library, so that start-up
code can use it.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from typing import Literal

SeatKind = Literal["endpoint", "agent_cli", "embedded", "litellm"]

BUILT_IN_ENDPOINTS = ("ollama", "lmstudio", "openrouter")
AGENT_CLIS = ("claude", "codex", "gemini", "opencode", "auggie")


@dataclass(frozen=True, slots=True)
class SeatRef:
    """A parsed seat reference. Parsing does not check that the model exists."""

    kind: SeatKind
    # The endpoint's or agent CLI's name, "local", or empty for litellm.
    name: str
    # Empty if the reference names no model, as in `claude` or `local`.
    model: str
    # The reference as written, less its persona. This is what `Seat.model` stores.
    without_persona: str
    persona: str | None = None


def parse_seat_ref(
    text: str,
    *,
    endpoints: Container[str],
    agent_clis: Container[str],
    is_persona: Callable[[str], bool],
) -> SeatRef:
    """Parse what the user typed, which may end in `@PERSONA`.

    `endpoints` and `agent_clis` hold the names in the settings; the built-in ones are implied.
    Some model ids contain an `@`, so the suffix counts as a persona only if `is_persona` knows it
    or the seat is an agent CLI.
    """
    model, _, persona = text.rpartition("@")
    if model and (is_persona(persona) or _names_agent_cli(model, agent_clis)):
        ref = parse_model_ref(model, endpoints=endpoints, agent_clis=agent_clis)
        return replace(ref, persona=persona)
    return parse_model_ref(text, endpoints=endpoints, agent_clis=agent_clis)


def parse_model_ref(text: str, *, endpoints: Container[str], agent_clis: Container[str]) -> SeatRef:
    """Parse a reference whose persona is already removed, such as a stored `Seat.model`."""
    name, _, model = text.partition("/")
    if name in endpoints or name in BUILT_IN_ENDPOINTS:
        return SeatRef("endpoint", name, model, text)
    name, _, model = text.partition(":")
    if _names_agent_cli(text, agent_clis):
        return SeatRef("agent_cli", name, model, text)
    if name == "local":
        return SeatRef("embedded", name, model, text)
    return SeatRef("litellm", "", text, text)


def _names_agent_cli(text: str, agent_clis: Container[str]) -> bool:
    name = text.partition(":")[0]
    return name in agent_clis or name in AGENT_CLIS
