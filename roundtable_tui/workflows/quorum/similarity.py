"""Compare two replies by their text alone.

Embeddings are not used, because they rate "do not use X" as closest to "use X".
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise

from roundtable_tui.workflows.quorum.equality import has_exact_case, is_plain_word

_FENCE_OR_BULLET = re.compile(r"^[ \t]{0,8}(?:```\w*|#{1,6} |[-*•] )", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)(\*\*|\*|`)(\S(?:[^\n*`]{0,200}\S)?)\1(?!\w)")
_WORD = re.compile(r"-?\.?\d+(?:[.,]\d+)*|\w+[+#]*|[<>!=]=?|[%+/*]|(?<= )-(?= )|[^\w\x00-\u2190]")
# A fenced block, an indented line, or a span in backticks.
_MARKED_CODE = re.compile(r"^```(?s:.*?)(?:^```|\Z)|^[ \t].*|`[^`\n]+`", re.MULTILINE)
_PROSE_PUNCTUATION = re.compile(r"""^(?:\*\*|[("'])|(?<=\w)(?:\*\*|[)"'.,:;!?]){1,4}$""")
_SENTENCE_END = re.compile(r"(?<=[^\d][.!?])\s|\n")
_CONTRACTIONS = {
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"n't\b": " not",
    r"(?<![\w)])!(?=[\w(])": " not ",
    r"\b(do|does|did|is|are|should|would|must)nt\b": r"\1 not",
}
_NEGATIONS = frozenset(
    "not no never none neither nor nothing nobody nowhere hardly without avoid against "  # noqa: SIM905
    "reject refuse false instead stop nope nicht kein keine nein nie pas non jamais não nunca "
    "не нет".split()
)
_OPPOSITES = [
    pair.split("/")
    for pair in (  # noqa: SIM905
        "allow/deny allow/block allow/forbid accept/decline add/remove keep/drop keep/remove "
        "approve/deny approve/block run/skip merge/close keep/delete "
        "on/off before/after more/less above/below raise/lower pass/fail "
        "passes/fails include/exclude right/wrong good/bad safe/dangerous </> <=/>= ==/!="
    ).split()
]
_NUMBER_WORDS = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "  # noqa: SIM905
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety dozen hundred thousand million billion half once twice".split()
)
_NEGATING_PREFIX = re.compile(r"^(?:un|in|im|ir|non|dis|de)(?=\w{4})")
# Words that can be dropped from a sentence without changing what it is about.
_FILLERS = frozenset({"do", "does", "yes", "use", "using"})
# Words past this limit count as different, so that uncompared text never counts as agreement.
_MAX_WORDS_COMPARED = 5000


def first_sentence(reply: str) -> str:
    text = _FENCE_OR_BULLET.sub("", reply).strip()
    return _SENTENCE_END.split(text, maxsplit=1)[0]


def text_similarity(one: str, other: str) -> float:
    """Score the likeness of two replies' words from 0 to 1.

    Replies that differ in code, a negation, a number or a pair of opposites score -1, which is
    below any threshold.
    """
    # Imported here, as only a quorum that groups by likeness needs it.
    from rapidfuzz.distance import LCSseq

    a, b = _split_words(one), _split_words(other)
    if _code_in(one) != _code_in(other) or _negated_words(a) != _negated_words(b):
        return -1
    if _numbers_in(a) != _numbers_in(b) or _have_opposites(a, b):
        return -1
    shared = LCSseq.similarity(a[:_MAX_WORDS_COMPARED], b[:_MAX_WORDS_COMPARED])
    if not shared:
        return 0
    return 2 * shared / (len(a) + len(b))


def are_contradictory(one: str, other: str) -> bool:
    """Tell whether one reply, or its first sentence, is just the negation of the other's."""
    return _is_negation(one, other) or _is_negation(first_sentence(one), first_sentence(other))


def group_seats(seats: Sequence[str], agree: Callable[[str, str], bool]) -> list[list[str]]:
    """Put each seat in the first group whose members it all agrees with.

    Agreeing with one member is not enough, as A may be like B and B like C while A and C differ.
    """
    groups: list[list[str]] = []
    for seat in seats:
        for group in groups:
            if all(agree(member, seat) for member in group):
                group.append(seat)
                break
        else:
            groups.append([seat])
    return groups


def _is_negation(one: str, other: str) -> bool:
    a = _drop_leading_no(_split_words(one))
    b = _drop_leading_no(_split_words(other))
    if _content_words(a) == _content_words(b):
        return _negation_positions(a) != _negation_positions(b)
    if len(a) != len(b):
        return False
    changed_words = sum(x != y for x, y in zip(a, b, strict=True))
    return changed_words == 1 and _have_opposites(a, b)


def _drop_leading_no(words: list[str]) -> list[str]:
    """Count "No, do not use X" as one negation, not two."""
    if words and words[0] == "no" and _negated_words(words[1:]):
        return words[1:]
    return words


def _content_words(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in _NEGATIONS and word not in _FILLERS]


def _negation_positions(words: Sequence[str]) -> list[int]:
    """Return, for each negation, how many content words come before it."""
    positions = []
    content_words = 0
    for word in words:
        if word in _NEGATIONS:
            positions.append(content_words)
        elif word not in _FILLERS:
            content_words += 1
    return positions


def _split_words(reply: str) -> list[str]:
    """Return a reply's words in lower case, without its Markdown, and with "n't" spelt out."""
    text = unicodedata.normalize("NFC", reply).casefold().replace("’", "'")
    text = _EMPHASIS.sub(r"\2", _FENCE_OR_BULLET.sub("", text))
    text = " ".join(text.split()).rstrip(".!。 ")
    for contraction, expansion in _CONTRACTIONS.items():
        text = re.sub(contraction, expansion, text)
    return _WORD.findall(text)


def _negated_words(words: Sequence[str]) -> list[Sequence[str]]:
    """Return the two words after each negation, which tell "X, not Y" from "Y, not X"."""
    return [words[at + 1 : at + 3] for at, word in enumerate(words) if word in _NEGATIONS]


def _code_in(reply: str) -> list[str]:
    """Return the code, flags, paths, identifiers and units of a reply, exactly as written."""
    code = _MARKED_CODE.findall(reply)
    prose = _FENCE_OR_BULLET.sub("", _MARKED_CODE.sub(" ", reply))
    words = [_PROSE_PUNCTUATION.sub("", word) for word in prose.split()]
    for previous_word, word in pairwise(["", *words]):
        if not is_plain_word(word) or has_exact_case(word, previous_word):
            code.append(word)
    return code


def _numbers_in(words: Sequence[str]) -> list[str]:
    return [word for word in words if word in _NUMBER_WORDS or any(map(str.isdigit, word))]


def _have_opposites(a: Sequence[str], b: Sequence[str]) -> bool:
    """Tell whether each side has one of a pair such as allow/deny, or enable/disable."""
    only_a, only_b = set(a) - set(b), set(b) - set(a)
    for pair in _OPPOSITES:
        if len(only_a.intersection(pair)) == 1 and len(only_b.intersection(pair)) == 1:
            return True
    return bool(_word_stems(only_a) & _word_stems(only_b))


def _word_stems(words: set[str]) -> set[str]:
    return {_NEGATING_PREFIX.sub("", word).removeprefix("en") for word in words}
