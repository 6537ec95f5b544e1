"""Coerce any JSON value to text, because models often write another type than was asked for."""

from typing import Annotated

from pydantic import BeforeValidator

from roundtable_tui.text import clean, one_line

# The Markdown and punctuation that models put around a value.
DECORATION = " \t\n*_`'\"[]().!"


def to_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def to_text(value: object) -> str:
    """Convert a value to text that is safe to display, joining the items of a list."""
    if value is None:
        return ""
    # The stream was already cleaned, but JSON escapes can bring control characters back.
    text = "; ".join(clean(str(item)).strip() for item in to_list(value))
    is_copied_placeholder = not text.strip(".… ")
    return "" if is_copied_placeholder else text


def to_texts(value: object) -> tuple[str, ...]:
    """Convert a list or a single value to non-empty strings. An object becomes its values."""
    texts = []
    for item in to_list(value):
        if isinstance(item, dict):
            item = list(item.values())
        if text := to_text(item):
            texts.append(text)
    return tuple(texts)


def normalize_value(text: str) -> str:
    """Drop case, extra white space and decoration, so that values can be compared."""
    return one_line(text).casefold().strip(DECORATION)


Text = Annotated[str, BeforeValidator(to_text)]
Texts = Annotated[tuple[str, ...], BeforeValidator(to_texts)]
