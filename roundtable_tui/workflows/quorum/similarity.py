"""Whether two replies say the same, as far as their text can tell.

There are no embeddings here: they rate "do not use X" as closest to "use X".
"""

import re
import unicodedata
from collections.abc import Callable, Sequence

from roundtable_tui.replies.prose import strip_thinking

_FENCE_OR_BULLET = re.compile(r"^[ \t]{0,8}(?:```\w*|#{1,6} |[-*•] )", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)(\*\*|\*|`)(\S(?:[^\n*`]{0,200}\S)?)\1(?!\w)")
_WORD = re.compile(r"-?\.?\d+(?:[.,]\d+)*|\w+[+#]*|[<>!=]=?|[%+/*]|(?<= )-(?= )|[^\w\x00-\u2190]")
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
# Words past this count as different: what was not compared is never taken to agree.
_WORDS_COMPARED = 5000


def normalize_reply(reply: str) -> str:
    """The reply without its thinking, case, spacing, Markdown and closing punctuation."""
    text = unicodedata.normalize("NFC", strip_thinking(reply)).casefold().replace("’", "'")
    text = _EMPHASIS.sub(r"\2", _FENCE_OR_BULLET.sub("", text))
    return " ".join(text.split()).rstrip(".!。 \"'”").lstrip("\"'“")


def first_sentence(reply: str) -> str:
    """The first sentence."""
    return _SENTENCE_END.split(_FENCE_OR_BULLET.sub("", reply).strip(), maxsplit=1)[0]


def text_similarity(one: str, other: str) -> float:
    """From 0 to 1, for normalised replies; below 0 where they differ in a negation or a number."""
    a, b = _words(one), _words(other)
    if _denials(a) != _denials(b) or _numbers(a) != _numbers(b) or _have_opposites(a, b):
        return -1
    from rapidfuzz.distance import LCSseq

    shared = LCSseq.similarity(a[:_WORDS_COMPARED], b[:_WORDS_COMPARED])
    return 2 * shared / (len(a) + len(b)) if shared else 0


def are_contradictory(one: str, other: str) -> bool:
    """Whether one reply, or its conclusion, only denies the other's. No score makes those agree."""
    return _denies(one, other) or _denies(first_sentence(one), first_sentence(other))


def _denies(one: str, other: str) -> bool:
    # "No, do not use X" says "do not use X" once.
    a, b = (
        words[1:] if words[:1] == ["no"] and _denials(words[1:]) else words
        for words in (_words(one), _words(other))
    )
    fillers = _NEGATIONS | {"do", "does", "yes", "use", "using"}
    claims = [[word for word in words if word not in fillers] for words in (a, b)]
    if claims[0] == claims[1]:
        return _denied(a, fillers) != _denied(b, fillers)
    changed = [(x, y) for x, y in zip(a, b, strict=False) if x != y]
    return len(a) == len(b) and len(changed) == 1 and _have_opposites(a, b)


def _denied(words: Sequence[str], fillers: frozenset[str]) -> list[int]:
    """How many words of the claim come before each negation."""
    claim = [word for word in words if word in _NEGATIONS or word not in fillers]
    places = (at for at, word in enumerate(claim) if word in _NEGATIONS)
    return [at - earlier for earlier, at in enumerate(places)]


def group_seats(seats: Sequence[str], agree: Callable[[str, str], bool]) -> list[list[str]]:
    """A seat joins the first group with all of whom it agrees, so likeness cannot chain."""
    groups: list[list[str]] = []
    for seat in seats:
        home = next((each for each in groups if all(agree(mate, seat) for mate in each)), None)
        if home is None:
            groups.append([seat])
        else:
            home.append(seat)
    return groups


def first_difference(one: str, other: str) -> tuple[str, str]:
    """A few words of each normalised reply, from where they part."""
    a, b = one.split(), other.split()
    pairs = enumerate(zip(a, b, strict=False))
    parting = next((index for index, (x, y) in pairs if x != y), min(len(a), len(b)))
    start = max(0, parting - 2)
    return " ".join(a[start : parting + 8]), " ".join(b[start : parting + 8])


def _words(text: str) -> list[str]:
    for short, long in _CONTRACTIONS.items():
        text = re.sub(short, long, text)
    return _WORD.findall(text)


def _denials(words: Sequence[str]) -> list[Sequence[str]]:
    """What each negation is about: "X, not Y" is the opposite of "Y, not X"."""
    return [words[at + 1 : at + 3] for at, word in enumerate(words) if word in _NEGATIONS]


def _numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word in _NUMBER_WORDS or any(map(str.isdigit, word))]


def _have_opposites(a: Sequence[str], b: Sequence[str]) -> bool:
    """Such as safe and unsafe, or enable and disable."""
    only_a, only_b = set(a) - set(b), set(b) - set(a)

    def stems(words: set[str]) -> set[str]:
        return {_NEGATING_PREFIX.sub("", word).removeprefix("en") for word in words}

    listed = any(len(only_a & {*pair}) == len(only_b & {*pair}) == 1 for pair in _OPPOSITES)
    return listed or bool(stems(only_a) & stems(only_b))
