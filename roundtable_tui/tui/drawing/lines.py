"""Rows of styled text. They are plain tuples: quick to compare, and never parsed as markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.cells import cell_len, set_cell_size

# The text and its ink; see `theming.ink_style`.
Span = tuple[str, str]
Line = tuple[Span, ...]

BLANK: Line = ()
_EMPHASIS = re.compile(r"(?<![\w*])\*\*(?=\w)([^*\n]{1,200})\*\*|^#{1,6} (?=\S)", re.MULTILINE)
_BULLET = re.compile(r"^[-*] ", re.MULTILINE)


def _cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def line_width(line: Line) -> int:
    return _cells("".join([text for text, _ in line]))


def truncate_line(line: Line, width: int) -> Line:
    """No wider than `width`, with an ellipsis if anything was lost."""
    if line_width(line) <= width:
        return line
    kept: list[Span] = []
    room = width - 1
    for text, ink in line:
        if _cells(text) > room:
            return (*kept, (set_cell_size(text, room).rstrip() + "…", ink)) if room >= 0 else BLANK
        kept.append((text, ink))
        room -= _cells(text)
    return tuple(kept)


@lru_cache(maxsize=512)
def shorten_name(name: str, width: int) -> str:
    """Names that begin alike differ at the end, so a path loses its start and then its middle."""
    if _cells(name) <= width:
        return name
    if width < 2:
        return "…" * width
    if last := name.rpartition("/")[2] * ("/" in name):
        return f"…/{last}" if _cells(last) + 2 <= width else shorten_name(last, width)
    end = set_cell_size(name[::-1], (width - 1) * 2 // 5).rstrip()[::-1]
    return f"{set_cell_size(name, width - 1 - _cells(end)).rstrip()}…{end}"


def fit_line(line: Line, width: int) -> Line:
    """Exactly `width` wide."""
    spare = width - line_width(line)
    if spare < 0:
        line = truncate_line(line, width)
        spare = width - line_width(line)
    return (*line, (" " * spare, "")) if spare > 0 else line


def justify_line(left: Line, right: Line, width: int, fill: Span = (" ", "")) -> Line:
    """One part at each end. The left one gives way."""
    right = truncate_line(right, width)
    left = truncate_line(left, width - line_width(right) - bool(right))
    return (*left, (fill[0] * (width - line_width(left) - line_width(right)), fill[1]), *right)


def centre_line(line: Line, width: int) -> Line:
    line = truncate_line(line, width)
    return ((" " * ((width - line_width(line)) // 2), ""), *line)


def add_ink(line: Line, ink: str) -> Line:
    return tuple((text, f"{own} {ink}") for text, own in line)


def render_bar(share: float, width: int, ink: str) -> Line:
    full = min(width, max(round(share * width), share > 0))
    return (("━" * full, ink), ("┄" * (width - full), "border"))


def render_box(title: Line, badge: Line, body: Iterable[Line], width: int, ink: str) -> list[Line]:
    """A rounded frame. The body has four cells less than its width."""
    gap, left, right = (" ", ""), ("│ ", ink), (" │", ink)
    badge = (gap, *badge, gap) if badge else BLANK
    title = (gap, *truncate_line(title, width - 7 - line_width(badge)), gap)
    top = (("╭─", ink), *justify_line(title, badge, width - 4, ("─", ink)), ("─╮", ink))
    rows = [(left, *fit_line(line, width - 4), right) for line in body]
    return [top, *rows, ((f"╰{'─' * (width - 2)}╯", ink),)]


def simplify_markdown(markdown: str) -> str:
    """Markdown without the marks that only get in the way of a glance."""
    return _BULLET.sub("• ", _EMPHASIS.sub(lambda found: found[1] or "", markdown))


def wrap_text(text: str, width: int) -> list[str]:
    return [row for part in text.split("\n") for row in _wrapped(part, max(width, 2))]


def stable_tail(text: str) -> str:
    """The end of a growing text. The cut moves in large steps, so that rows seldom shift."""
    return text[max(0, len(text) // 4000 - 1) * 4000 :]


def wrap_last_rows(text: str, width: int, rows: int) -> list[str]:
    """The last rows, without the empty ones."""
    kept: list[str] = []
    for part in reversed(text.split("\n")):
        kept[:0] = _wrapped(part, max(width, 2)) if part.strip() else ()
        if len(kept) >= rows:
            break
    return kept[max(0, len(kept) - rows) :]


@lru_cache(maxsize=512)
def _wrapped(paragraph: str, width: int) -> tuple[str, ...]:
    text, rows, at = paragraph.expandtabs(4).rstrip(), [], 0
    while at < len(text):
        row = text[at : at + width]
        if _cells(row) > width:
            row = set_cell_size(row, width).rstrip() or text[at]
        end = at + len(row)
        # Wide scripts have no spaces, and break anywhere.
        in_word = end < len(text) and text[end] != " " and _cells(text[end]) < 2
        if in_word and (space := row.rfind(" ")) > len(row) // 3:
            row = row[:space]
        rows.append(row)
        at += len(row)
        at += text.startswith(" ", at)
    return tuple(rows) or ("",)


def render_paragraph(text: str, width: int, ink: str = "", lead: Line = BLANK) -> list[Line]:
    """Wrapped text, hanging from what leads its first row."""
    indent = ((" " * line_width(lead), ""),)
    rows = wrap_text(text, width - line_width(lead))
    return [(*(indent if index else lead), (row, ink)) for index, row in enumerate(rows)]


def truncate_rows(lines: Sequence[Line], rows: int, width: int) -> list[Line]:
    """At most so many rows, with an ellipsis if there were more."""
    kept = list(lines[: max(rows, 0)])
    if len(lines) > rows:
        while kept and not any(text.strip() for text, _ in kept[-1]):
            kept.pop()
        if kept:
            kept[-1] = truncate_line((*kept[-1], (" …", "muted")), width)
    return kept


def split_by_weight(total: int, weights: Sequence[int]) -> list[int]:
    edges = [total * sum(weights[:end]) // sum(weights) for end in range(len(weights) + 1)]
    return [edges[index + 1] - edges[index] for index in range(len(weights))]


def share_rows(parts: Sequence[Sequence[Line]], rows: int, width: int) -> list[Line]:
    """Every part gets a row before any gets a second."""
    room = [1] * len(parts)
    for depth in range(1, rows):
        for index, part in enumerate(parts):
            room[index] += len(part) > depth and sum(room) < rows
    return [
        line
        for part, most in zip(parts, room, strict=True)
        for line in truncate_rows(part, most, width)
    ]
