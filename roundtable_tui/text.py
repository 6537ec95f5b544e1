"""Outside text is made harmless here, once, where it enters."""

import re
from collections.abc import Iterable

# A control character becomes its visible picture, so an escape sequence reads as plain text and
# cannot act. The mapping is by character, which makes it safe however a stream is cut up.
_HARMLESS: dict[int, str | None] = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys((*range(0x7F, 0xA0), *range(0xD800, 0xE000)), "\ufffd"),
    **dict.fromkeys((0x2028, 0x2029), "\n"),
    # Carriage returns, and the marks that reorder the text around them.
    **dict.fromkeys((0x0D, *range(0x202A, 0x202F), *range(0x2066, 0x206A))),
}
_KEY_SHAPED = re.compile(
    r"\b(?:sk-[\w*-]{16,}|AIza[\w-]{20,}|(?:hf|gsk|gh[pousr])_[A-Za-z0-9]{20,}|xai-\w{20,})"
    r"|(?<=[Bb]earer )[\w.~+/=-]{12,}"
    r"|(?<=[?&]key=)[^\s&\"']+"
)


def clean(text: str) -> str:
    """The text with nothing left in it that a terminal would obey."""
    return text.translate(_HARMLESS)


def mask_known_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text


def mask_secrets(text: str, secrets: Iterable[str] = ()) -> str:
    """The text without the given secrets, or anything shaped like an API key."""
    return _KEY_SHAPED.sub("[redacted]", mask_known_secrets(text, secrets))


def one_line(text: str, limit: int | None = None) -> str:
    """The text on one line, cut to `limit` characters with an ellipsis."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def pluralize(count: int, noun: str) -> str:
    """`1 seat`, `2 seats`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
