"""Lists, code blocks and paragraphs, written as plain text that is also valid Markdown.

Nothing here escapes its input. Exported documents use `reports.export.markup`, which does.
"""

import re
from collections.abc import Iterable


def bullet_list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def numbered_list(items: Iterable[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))


def code_fence(code: str) -> str:
    """Return a run of backticks that nothing in `code` can close."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(3, longest_run + 1)


def code_block(code: str, language: str = "") -> str:
    fence = code_fence(code)
    return f"{fence}{language}\n{code}\n{fence}"


def join_paragraphs(*paragraphs: str) -> str:
    """Join paragraphs with blank lines, leaving out the empty ones."""
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
