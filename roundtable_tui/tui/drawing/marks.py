"""Symbols and headings shared by every screen. Each has a shape or a word, never colour alone."""

from roundtable_tui.consensus.facts import ABSTAIN, Grade
from roundtable_tui.session.option_ids import name_option
from roundtable_tui.text import as_sentence
from roundtable_tui.tui.drawing.lines import BLANK, Line, Span, justify_line

DIFFERENCE_MARK: Line = ((" ≠  ", "warning bold"),)
SCRIPTED_BADGE: Span = (" scripted ", "warning reverse bold")

_SEVERITY_MARKS: dict[Grade, Span] = {
    "high": ("▲ ", "error"),
    "medium": ("◆ ", "warning"),
    "ungraded": ("? ", "warning"),
    "low": ("○ ", "muted"),
}
_OUTCOME_MARKS: dict[str, Span] = {
    "decided": ("✓ ", "success"),
    "escalated": ("? ", "warning"),
    "halted": ("■ ", "error"),
    "passed": ("✓ ", "success"),
    "blocked": ("■ ", "error"),
    "incomplete": ("? ", "warning"),
    "failed": ("✗ ", "error"),
    "paused": ("‖ ", "warning"),
}
_NEUTRAL_OUTCOME_MARK: Span = ("◇ ", "primary")
_SPINNER_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


def option_ink(option_id: str) -> str:
    """Return an option's colour, which is the same wherever the option appears."""
    return f"option-{ord(option_id[-1]) - ord('A')}"


def vote_letter(vote: str, part: int | None = None) -> Span:
    """Draw a vote where a chip would be too wide, as `B` or `2:B`."""
    if vote == ABSTAIN:
        return (name_option(part, "–"), "muted")
    return (name_option(part, vote), f"{option_ink(vote)} bold")


def vote_chip(vote: str) -> Span:
    """Draw an option's id on its colour, or a dash for an abstention."""
    if vote == ABSTAIN:
        return (" – ", "muted")
    return (f" {vote} ", f"{option_ink(vote)} reverse bold")


def severity_mark(severity: Grade) -> Span:
    return _SEVERITY_MARKS[severity]


def outcome_mark(outcome: str) -> Span:
    return _OUTCOME_MARKS.get(outcome, _NEUTRAL_OUTCOME_MARK)


def spinner_frame(now: float) -> str:
    return _SPINNER_FRAMES[int(now * 10) % len(_SPINNER_FRAMES)]


def panel_title(panel: str) -> str:
    """Format a panel's name as a title. A short name such as `ux` is taken to be an acronym."""
    name = panel.replace("_", " ")
    if len(name) <= 2:
        return name.upper()
    return as_sentence(name)


def render_heading(title: str, note: str, width: int) -> Line:
    """Draw a title, then a rule, then an optional note at the right."""
    right = ((f" {note}", "muted"),) if note else BLANK
    return justify_line(((f"{title.upper()} ", "primary bold"),), right, width, ("─", "border"))
