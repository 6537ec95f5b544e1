"""Build Markdown blocks from untrusted text, which keeps its formatting and can do nothing else.

HTML, images and any link but a plain one to the web are escaped. Each block is escaped whole,
after it is assembled, so two harmless parts cannot join to form a link or a tag. What remains
means the same to every Markdown parser.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from roundtable_tui.markdown import bullet_list, code_fence, join_paragraphs
from roundtable_tui.text import clean, one_line

MAX_HEADING_CHARS = 120

_OPENING_FENCE = re.compile(r"(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*).*")
# Only spans that every parser agrees are code: a backtick inside a word may become part of a link.
_CODE_SPAN = re.compile(r"""(?<!\S)[("*_]{0,4}(?:`[^`]+`|``[^`]+``)(?!`)""")
_UNSAFE_CHARACTER = re.compile(
    r"""
    # The start of code, a tag or a fence.
      ` | <(?!\ ) | ~(?=~~)
    # An image, a link's definition, and any link but a plain one to the web.
    | (?<=!)\[ | (?<=\]): | (?<=\])\((?!https?://[\w./?=&%\#:+~@,;-]*\))
    """,
    re.VERBOSE,
)


def document(*blocks: str) -> str:
    """Join blocks that this module made, leaving out the empty ones."""
    return join_paragraphs(*blocks) + "\n"


def section(level: int, title: str, *blocks: str) -> str:
    """Return a heading and its blocks, or nothing if the blocks are all empty."""
    if not any(blocks):
        return ""
    return join_paragraphs(heading(level, title), *blocks)


def line(text: str) -> str:
    """Return a paragraph of one line."""
    return _escape_line(one_line(clean(text)))


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {line(one_line(text, MAX_HEADING_CHARS))}"


def bullets(items: Iterable[str]) -> str:
    return bullet_list(line(item) for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    separator = ["---"] * len(header)
    return "\n".join(_table_row(row) for row in (header, separator, *rows))


def _table_row(cells: Sequence[str]) -> str:
    escaped = (line(cell.replace("|", "&#124;")) for cell in cells)
    return f"| {' | '.join(escaped)} |"


def quote(text: str) -> str:
    """Return many lines as a block quote, so that their headings cannot pass for the document's."""
    if not text.strip():
        return ""
    lines = _escape_outside_fences(clean(text).strip().split("\n"))
    return "\n".join(f"> {text_line}" if text_line else ">" for text_line in lines)


def _escape_outside_fences(lines: Iterable[str]) -> Iterator[str]:
    """Escape prose. Leave fenced code as it is, inside a new fence that it cannot close."""
    remaining = iter(lines)
    for text_line in remaining:
        opening = _OPENING_FENCE.fullmatch(text_line)
        if opening is None:
            yield _escape_line(text_line)
            continue
        indent, original_fence, language = opening.groups()
        code_lines = []
        for code_line in remaining:
            if _closes_fence(code_line, original_fence):
                break
            code_lines.append(code_line.removeprefix(indent))
        fence = code_fence("\n".join(code_lines))
        yield from (fence + language, *code_lines, fence)


def _closes_fence(text_line: str, fence: str) -> bool:
    stripped = text_line.strip()
    return stripped.startswith(fence) and set(stripped) == set(fence)


def _escape_line(text: str) -> str:
    """Escape everything outside the line's code spans."""
    may_hold_tag_or_link = "<" in text or "]" in text
    parts = []
    position = 0
    for span in _CODE_SPAN.finditer(text):
        # Tables and link definitions are parsed before code spans, and could cut this one short.
        if may_hold_tag_or_link and ("|" in span[0] or "]:" in span[0]):
            continue
        parts += [_escape_prose(text[position : span.start()]), span[0]]
        position = span.end()
    parts.append(_escape_prose(text[position:]))
    return "".join(parts)


def _escape_prose(text: str) -> str:
    return _UNSAFE_CHARACTER.sub(_html_entity, text)


def _html_entity(match: re.Match[str]) -> str:
    return "&lt;" if match[0] == "<" else f"&#{ord(match[0])};"
