"""Small text helpers, including the one that makes untrusted text safe to print."""

import json
import re
from collections.abc import Sequence

_C0_CONTROLS = [code for code in range(0x20) if chr(code) not in "\n\t\r"]
_DELETE_AND_C1_CONTROLS = range(0x7F, 0xA0)
_SURROGATES = range(0xD800, 0xE000)
_LINE_SEPARATORS = (0x2028, 0x2029)
# These reorder the text around them.
_BIDI_CONTROLS = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
# Unicode has a visible symbol for each C0 control, such as ␛ for Escape, starting here.
_CONTROL_PICTURES = 0x2400

_REPLACEMENTS: dict[int, str | None] = {
    **{code: chr(_CONTROL_PICTURES + code) for code in _C0_CONTROLS},
    **dict.fromkeys((*_DELETE_AND_C1_CONTROLS, *_SURROGATES), "\ufffd"),
    **dict.fromkeys(_LINE_SEPARATORS, "\n"),
    **dict.fromkeys((ord("\r"), *_BIDI_CONTROLS), None),
}

# GitHub Actions obeys a line of its log that starts with `::`, or that has `##[` anywhere, and
# Azure Pipelines one that has `##vso[`. Their comparisons may pass over invisible characters.
_UNSEEN = r"[^\x00-\x7f]*"
_BEFORE_CI_COMMAND = re.compile(
    rf"^[^!-~\n]*(?=:{_UNSEEN}:)|#{_UNSEEN}#(?:vso)?{_UNSEEN}(?=\[)", re.MULTILINE
)


def clean(text: str) -> str:
    """Replace or remove every character that a terminal would act on.

    Call it once, where untrusted text enters. An escape sequence then prints as plain text. Each
    character is mapped on its own, so a stream can be cleaned in chunks of any size.
    """
    return text.translate(_REPLACEMENTS)


def clean_line(text: str) -> str:
    """Clean a line or a path, and keep it on one line without changing its other spacing."""
    return clean(text).replace("\n", " ")


def defuse_ci_commands(text: str) -> str:
    """Put a backslash in whatever a CI runner would take for a command, were it printed."""
    return _BEFORE_CI_COMMAND.sub(r"\g<0>\\", text)


def dump_json(value: object) -> str:
    """Write JSON that is safe in a CI log. It is ASCII, and parses to the same value."""
    return re.sub(r"(##(?:vso)?)\[", r"\1\\u005b", json.dumps(value, indent=2))


def one_line(text: str, limit: int | None = None) -> str:
    """Collapse whitespace to single spaces, and truncate to `limit` characters with an ellipsis."""
    line = " ".join(text.split())
    if limit is None or len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def as_sentence(text: str) -> str:
    """Put text on one line and capitalize its first letter."""
    line = one_line(text)
    return line[:1].upper() + line[1:]


def split_words(text: str) -> list[str]:
    """Return the words in lower case, for comparing texts whatever their punctuation."""
    return re.findall(r"\w+", text.casefold())


def truncate_headline(text: str, max_chars: int = 300) -> str:
    """Return the start of a text on one line, without scanning all of a huge one."""
    return one_line(text[: 4 * max_chars], max_chars)


def join_names(names: Sequence[str]) -> str:
    """List names as a sentence does: `data, ux and security`."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def join_first(names: Sequence[str], limit: int) -> str:
    """List up to `limit` names, and count the rest: `a, b and 3 more`."""
    listed = ", ".join(names[:limit])
    if len(names) > limit:
        listed += f" and {len(names) - limit:,} more"
    return listed


def pluralize(count: int, noun: str) -> str:
    """Format a count with its noun: `1 seat`, `2 seats`."""
    suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{suffix}"


def format_dollars(amount: float) -> str:
    """Write a limit as `$2`, `$0.10` or `$0.005`, so that it is never rounded."""
    has_cents = amount % 1 and round(amount, 2) == amount
    return f"${amount:.2f}" if has_cents else f"${amount:g}"
