"""The small signs that mean the same everywhere. Each has a shape or a word, never colour alone."""

from roundtable_tui.consensus.facts import ABSTAIN, Severity
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.lines import Line, Span, justify_line

_SEVERITY: dict[Severity, Span] = {
    "high": ("▲ ", "error"),
    "medium": ("◆ ", "warning"),
    "low": ("○ ", "muted"),
}
_OUTCOME: dict[str, Span] = {
    "decided": ("✓ ", "success"),
    "escalated": ("? ", "warning"),
    "halted": ("■ ", "error"),
    "failed": ("✗ ", "error"),
    "paused": ("‖ ", "warning"),
}
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


def option_ink(option: str) -> str:
    return f"option-{ord(option[-1]) - ord('A')}"


def vote_chip(vote: str) -> Span:
    if vote == ABSTAIN:
        return (" – ", "muted")
    return (f" {vote} ", f"{option_ink(vote)} reverse bold")


def severity_mark(severity: Severity) -> Span:
    return _SEVERITY[severity]


def outcome_mark(outcome: str) -> Span:
    return _OUTCOME.get(outcome, ("◇ ", "primary"))


def spinner_frame(now: float) -> str:
    return _SPINNER[int(now * 10) % len(_SPINNER)]


def as_sentence(text: str) -> str:
    line = one_line(text)
    return line[:1].upper() + line[1:]


def panel_title(panel: str) -> str:
    name = panel.replace("_", " ")
    return name.upper() if len(name) <= 2 else as_sentence(name)


def render_heading(title: str, aside: str, width: int) -> Line:
    note = ((f" {aside}", "muted"),) if aside else ()
    return justify_line(((f"{title.upper()} ", "primary bold"),), note, width, ("─", "border"))
