"""Draw a flowchart as plain text: a column of boxed questions, each with a tree of answers."""

from collections.abc import Iterable, Sequence
from io import StringIO
from typing import NamedTuple

from rich.cells import chop_cells, set_cell_size
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text
from rich.tree import Tree

# The trees hang from the third column of the box above them.
_TREE_INDENT = "  "
_HANGING_INDENT = "  "


class Branch(NamedTuple):
    """One answer to a step's question, and what follows from it."""

    case: str
    result: str
    branches: Sequence["Branch"] = ()


class Step(NamedTuple):
    title: str
    question: str
    branches: list[Branch]


def render_flowchart(steps: Iterable[Step], conclusion: str, width: int) -> str:
    """Draw the steps and the conclusion that they lead to, with no line wider than `width`."""
    console = Console(file=StringIO(), legacy_windows=False)
    lines = []
    for step in steps:
        lines += _draw_box(console, step, width)
        tree_lines = _draw_branches(console, step.branches, width - len(_TREE_INDENT))
        lines += [_TREE_INDENT + line for line in (*tree_lines, "▼")]
    lines += _wrap_words(console, conclusion, width)
    return "\n".join(lines)


def _draw_box(console: Console, step: Step, width: int) -> list[str]:
    inner_width = width - 4
    question_lines = _wrap_words(console, step.question, inner_width)
    return [
        f"╭─ {step.title} ".ljust(width - 1, "─") + "╮",
        *(f"│ {set_cell_size(line, inner_width)} │" for line in question_lines),
        "╰─┬".ljust(width - 1, "─") + "╯",
    ]


class _CompactTree(Tree):
    # Three cells a level instead of four, which leaves more for the text on a narrow screen.
    TREE_GUIDES = [("   ", "│  ", "├─ ", "└─ ")]


class _BranchLabel:
    """A Rich renderable that wraps a branch's text with a hanging indent."""

    def __init__(self, branch: Branch) -> None:
        self._text = f"{branch.case} ─▶ {branch.result}"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = _wrap_words(console, self._text, options.max_width - len(_HANGING_INDENT))
        yield Text(f"\n{_HANGING_INDENT}".join(lines))


def _draw_branches(console: Console, branches: Sequence[Branch], width: int) -> list[str]:
    tree = _CompactTree("root")
    _add_branches(tree, branches)
    # An extra child keeps the trunk going past the last branch, down to the next step.
    tree.add("next step")
    _root, *rows, _next_step = console.render_lines(
        tree, console.options.update_width(width), pad=False
    )
    return ["".join(segment.text for segment in row) for row in rows]


def _add_branches(parent: Tree, branches: Sequence[Branch]) -> None:
    for branch in branches:
        _add_branches(parent.add(_BranchLabel(branch)), branch.branches)


def _wrap_words(console: Console, text: str, width: int) -> list[str]:
    """Wrap by cells, not characters: a panel may be named in a script that is twice as wide."""
    # Chop overlong words first, or Rich starts a line with the space after one that fits exactly.
    words = (piece for word in text.split() for piece in chop_cells(word, width))
    return [line.plain.rstrip() for line in Text(" ".join(words)).wrap(console, width)]
