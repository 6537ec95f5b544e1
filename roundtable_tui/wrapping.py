"""Text wrapping by terminal cells, since a character in some scripts is two cells wide."""

from functools import lru_cache

from rich.cells import cell_len, set_cell_size

# A row must be able to hold one wide character.
_MIN_WIDTH = 2


def cell_width(text: str) -> int:
    """Count the cells that the text takes up, with a fast path for ASCII."""
    return len(text) if text.isascii() else cell_len(text)


def wrap_text(text: str, width: int) -> list[str]:
    """Wrap text into rows, keeping its line breaks and indentation."""
    width = max(width, _MIN_WIDTH)
    return [row for paragraph in text.split("\n") for row in _wrap_paragraph(paragraph, width)]


def wrap_last_rows(text: str, width: int, rows: int) -> list[str]:
    """Wrap only as much as is needed to return the last rows. Blank lines are dropped."""
    width = max(width, _MIN_WIDTH)
    wrapped: list[str] = []
    for paragraph in reversed(text.split("\n")):
        if paragraph.strip():
            wrapped[:0] = _wrap_paragraph(paragraph, width)
        if len(wrapped) >= rows:
            break
    return wrapped[max(0, len(wrapped) - rows) :]


# Cached because a streaming reply is wrapped on every frame, and only its last paragraph changes.
@lru_cache(maxsize=512)
def _wrap_paragraph(paragraph: str, width: int) -> tuple[str, ...]:
    text = paragraph.expandtabs(4).rstrip()
    rows = []
    start = 0
    while start < len(text):
        row = text[start : start + width]
        if cell_width(row) > width:
            row = set_cell_size(row, width).rstrip() or text[start]
        end = start + len(row)
        # Wide scripts have no spaces, and may break anywhere.
        splits_word = end < len(text) and text[end] != " " and cell_width(text[end]) < 2
        if splits_word:
            last_space = row.rfind(" ")
            # Split a very long word rather than leave most of the row empty.
            if last_space > len(row) // 3:
                row = row[:last_space]
        rows.append(row)
        start += len(row)
        if text.startswith(" ", start):
            start += 1
    return tuple(rows) or ("",)
