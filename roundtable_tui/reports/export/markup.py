"""Build Markdown blocks from untrusted text, which can never add to the document's structure.

A line keeps only its emphasis and code. A quote, which is plainly someone else's, also keeps its
lists, tables and plain links to the web. Headings, HTML and images are always escaped. Each block
is escaped whole, after it is assembled, so two harmless parts cannot join to form a link or a tag.
What remains means the same to every Markdown parser.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from roundtable_tui.markdown import bullet_list, code_fence, join_paragraphs
from roundtable_tui.text import clean, one_line

MAX_HEADING_CHARS = 120

_OPENING_FENCE = re.compile(r"(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*).*")
# Only spans that every parser agrees are code: a backtick inside a word may become part of a link.
_CODE_SPAN = re.compile(r"""(?<!\S)[("*_]{0,4}(?:`[^`]+`|``[^`]+``)(?!`)""")
# The start of code, a tag, a fence, an image or a link's definition.
_UNSAFE_ANYWHERE = r"`|<(?! )|~(?=~~)|(?<=!)\[|(?<=\]):"
_UNSAFE_IN_LINE = re.compile(rf"{_UNSAFE_ANYWHERE}|(?<=\])\(")
_UNSAFE_IN_QUOTE = re.compile(rf"{_UNSAFE_ANYWHERE}|(?<=\])\((?!https?://[\w./?=&%#:+~@,;-]*\))")
# Each of the next three matches what comes before a sign that needs a backslash.
_BEFORE_BLOCK_SIGN = re.compile(
    r"""
    # A heading, a quote, a bullet, a rule or a task's box.
      ^(?= \#+(?:\ |$) | > | [-+*](?:\ |$) | [-*_][-*_\ ]+$ | \[[\ xX]\] )
    # A numbered item.
    | ^\d+(?= [.)](?:\ |$) )
    """,
    re.VERBOSE,
)
_QUOTE_AND_LIST_SIGNS = r"^(?:[\s>]|[-+*]\s|\d+[.)]\s)*"
_BEFORE_HEADING = re.compile(rf"{_QUOTE_AND_LIST_SIGNS}(?=#+(?:\s|$))")
_BEFORE_UNDERLINE = re.compile(r"^[\s>]*(?=(?:=+|-+)\s*$)")
_CLOSING_HASHES = re.compile(r"(?<= )#+$")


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
    return _add_backslash(_BEFORE_BLOCK_SIGN, _inline(text))


def _inline(text: str) -> str:
    return _escape_line(one_line(clean(text)), _UNSAFE_IN_LINE)


def heading(level: int, text: str) -> str:
    title = _inline(one_line(text, MAX_HEADING_CHARS))
    # A parser would drop the end of "Use F #".
    title = _CLOSING_HASHES.sub(r"\\\g<0>", title)
    return f"{'#' * level} {title}"


def bullets(items: Iterable[str]) -> str:
    return bullet_list(line(item) for item in items)


def plain_lines(text: str) -> str:
    """Escape our own plain text, in which a line that starts with a dash is an item of a list."""
    return "\n".join(
        bullets([row.removeprefix("- ")]) if row.startswith("- ") else line(row)
        for row in text.split("\n")
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    separator = ["---"] * len(header)
    return "\n".join(_table_row(row) for row in (header, separator, *rows))


def _table_row(cells: Sequence[str]) -> str:
    escaped = (_inline(cell.replace("|", "&#124;")) for cell in cells)
    return f"| {' | '.join(escaped)} |"


def quote(text: str) -> str:
    """Return many lines as a block quote, so that they cannot pass for the document's own."""
    if not text.strip():
        return ""
    lines = _escape_outside_fences(clean(text).strip().split("\n"))
    return "\n".join(f"> {text_line}" if text_line else ">" for text_line in lines)


def _escape_outside_fences(lines: Iterable[str]) -> Iterator[str]:
    """Escape prose. Leave fenced code as it is, inside a new fence that it cannot close."""
    remaining = iter(lines)
    follows_text = False
    for text_line in remaining:
        opening = _OPENING_FENCE.fullmatch(text_line)
        if opening is None:
            yield _escape_quoted_line(text_line, follows_text=follows_text)
            follows_text = text_line.strip(" \t") != ""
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


def _escape_quoted_line(text: str, *, follows_text: bool) -> str:
    text = _add_backslash(_BEFORE_HEADING, text)
    if follows_text:
        # It would make a heading of the line above.
        text = _add_backslash(_BEFORE_UNDERLINE, text)
    return _escape_line(text, _UNSAFE_IN_QUOTE)


def _add_backslash(before: re.Pattern[str], text: str) -> str:
    return before.sub(r"\g<0>\\", text, count=1)


def _escape_line(text: str, unsafe: re.Pattern[str]) -> str:
    """Escape everything outside the line's code spans."""
    may_hold_tag_or_link = "<" in text or "]" in text
    parts = []
    position = 0
    for span in _CODE_SPAN.finditer(text):
        # Tables and link definitions are parsed before code spans, and could cut this one short.
        if may_hold_tag_or_link and ("|" in span[0] or "]:" in span[0]):
            continue
        parts += [unsafe.sub(_html_entity, text[position : span.start()]), span[0]]
        position = span.end()
    parts.append(unsafe.sub(_html_entity, text[position:]))
    return "".join(parts)


def _html_entity(match: re.Match[str]) -> str:
    return "&lt;" if match[0] == "<" else f"&#{ord(match[0])};"
