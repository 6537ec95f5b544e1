"""Quote the place where two replies start to differ."""

import re

from roundtable_tui.workflows.quorum.equality import split_plain_words

_WORD_AND_SPACE_BEFORE = re.compile(r"(?<!\s)\s*\S+")
# Any spacing but one space between two words.
_UNUSUAL_SPACING = re.compile(r"^\s+|\s{2,}|[^\S ]")
_VISIBLE_SPACING = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
_WORDS_BEFORE = 2
_WORDS_AFTER = 8


def quote_first_difference(one: str, other: str) -> tuple[str, str]:
    """Quote a few words of each reply, from just before they start to differ."""
    plain, other_plain = (" ".join(split_plain_words(reply)).lower() for reply in (one, other))
    if plain and other_plain and plain != other_plain:
        # A capital at the start must not hide the word that differs.
        one, other = plain, other_plain
    a, b = _WORD_AND_SPACE_BEFORE.findall(one), _WORD_AND_SPACE_BEFORE.findall(other)
    index = 0
    while index < min(len(a), len(b)) and a[index] == b[index]:
        index += 1
    return _quote_around(a, index), _quote_around(b, index)


def _quote_around(words: list[str], index: int) -> str:
    start = max(0, index - _WORDS_BEFORE)
    excerpt = "".join(words[start : index + _WORDS_AFTER])
    if start:
        excerpt = excerpt.lstrip()
    return _UNUSUAL_SPACING.sub(lambda spacing: spacing[0].translate(_VISIBLE_SPACING), excerpt)
