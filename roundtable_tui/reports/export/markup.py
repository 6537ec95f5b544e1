"""Blocks of Markdown in which outside text keeps its formatting and can do nothing else.

Each block is made inert whole, after it is put together, so two harmless parts cannot join to
form a link or a tag. What is left means the same to every Markdown reader.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from roundtable_tui.text import clean, one_line

HEADING_WIDTH = 120

_FENCE = re.compile(r"(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*).*")
# Code that every reader agrees is code: a backtick inside a word may be swallowed by a link.
_CODE = re.compile(r"""(?<!\S)[("*_]{0,4}(?:`[^`]+`|``[^`]+``)(?!`)""")
_ACTIVE = re.compile(
    r"""
      ` | <(?!\ ) | ~(?=~~)
    # An image, a link's definition, and any link but a plain one to the web.
    | (?<=!)\[ | (?<=\]): | (?<=\])\((?!https?://[\w./?=&%\#:+~@,;-]*\))
    """,
    re.VERBOSE,
)


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def line(text: str) -> str:
    """A paragraph of one line."""
    return _inert(one_line(clean(text)))


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {line(one_line(text, HEADING_WIDTH))}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {line(item)}" for item in items)


def section(level: int, title: str, *blocks: str) -> str:
    """A heading over the blocks; nothing if they are all empty."""
    return document(heading(level, title), *blocks).rstrip("\n") if any(blocks) else ""


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(line(cell.replace('|', '&#124;')) for cell in row)} |"
        for row in (head, ["---"] * len(head), *rows)
    )


def quote(text: str) -> str:
    """Text of many lines, set off so that its headings cannot pass for the document's own."""
    lines = _fenced(clean(text).strip().split("\n")) if text.strip() else ()
    return "\n".join(f"> {each}" if each else ">" for each in lines)


def _fenced(lines: Iterable[str]) -> Iterator[str]:
    """Code stays as it is, behind fences of our own that nothing in it can close."""
    rest = iter(lines)
    for each in rest:
        if not (opened := _FENCE.fullmatch(each)):
            yield _inert(each)
            continue
        indent, fence, language = opened.groups()
        code = []
        for inner in rest:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            code.append(inner.removeprefix(indent))
        longest = max(map(len, re.findall("`+", "\n".join(code))), default=0)
        ours = "`" * max(3, longest + 1)
        yield from (ours + language, *code, ours)


def _inert(text: str) -> str:
    parts, start = [], 0
    is_risky = "<" in text or "]" in text
    for code in _CODE.finditer(text):
        # Tables and the definitions of links are read before code is, and would cut it short.
        if is_risky and ("|" in code[0] or "]:" in code[0]):
            continue
        parts += [_ACTIVE.sub(_entity, text[start : code.start()]), code[0]]
        start = code.end()
    return "".join(parts) + _ACTIVE.sub(_entity, text[start:])


def _entity(active: re.Match[str]) -> str:
    return "&lt;" if active[0] == "<" else f"&#{ord(active[0])};"
