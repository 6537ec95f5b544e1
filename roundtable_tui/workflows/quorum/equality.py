"""Tell whether two replies are equal: they differ in nothing that could matter.

Equal replies agree without being scored, so only what is known to be style is ignored. Whatever
might be code must match exactly.
"""

import re
import unicodedata
from itertools import pairwise

_FENCED = re.compile(r"```[\w+#-]*\n((?:(?!```).)*)\n```", re.DOTALL)
_BACKTICKED = re.compile(r"`([^`\n]+)`")
# Before a capitalized word these are Markdown. Elsewhere they may be a sign, a comment or a string.
_BULLET_OR_HEADING = re.compile(r"^(?:#{1,6}|[-*•]) (?=(?:\*\*)?[A-Z][a-z])")
_QUOTED_SENTENCE = re.compile(r'^["“]([A-Z][a-z][^"“”]*)["”]$')
_BACKTICKED_NAME = re.compile(r"(?<= )`([A-Z]\w*)`")
_BOLD = re.compile(r"(?<!\S)\*\*(\w[^*\n]{0,200})\*\*(?![^\s.,:;!?])")
_BREAK_BETWEEN_SENTENCES = re.compile(r"(?<=\w[.!?])\n+(?=\w)")
_FULL_STOP = re.compile(r"(?:(?<=[\w)`%#])|(?<=\+\+))\.$")
_CLOSING_PUNCTUATION = re.compile(r"(?:\.|(?<!\d)!)$")

# ASCII letters, and all that is not ASCII. A range that lists the latter is slow to compile.
_LETTERS = r"[^\x00-@\[-`{-\x7f]+"
_PLAIN_WORD = re.compile(rf"(?:{_LETTERS}(?:['-]{_LETTERS})*|\d+(?:[.,]\d+)*%?)[,:;.!?]?")
# A word with no vowel is a symbol, such as Mb or kW.
_SYMBOL = re.compile(r"[b-df-hj-np-tv-xz]{2,}\W?", re.IGNORECASE)


def are_equal(one: str, other: str) -> bool:
    if _unwrap_code(one) == _unwrap_code(other):
        return True
    one, other = _strip_markdown(one), _strip_markdown(other)
    if one == other:
        return True
    words, other_words = split_plain_words(one), split_plain_words(other)
    if not words or not other_words:
        return False
    if _differ_in_style(words, other_words):
        return _fold_case(words) == _fold_case(other_words)
    return words == other_words


def is_plain_word(word: str) -> bool:
    """Tell a word or a number from a flag, a path, an operator or other code."""
    return _PLAIN_WORD.fullmatch(word) is not None


def has_exact_case(word: str, previous_word: str) -> bool:
    """Tell whether a word may be a unit, or a name such as userId, whose case has a meaning."""
    if previous_word[-1:].isdigit() or _SYMBOL.fullmatch(word):
        return True
    return word not in (word.lower(), word.capitalize())


def split_plain_words(text: str) -> list[str]:
    """Return the words without the closing punctuation, or nothing unless they are all plain."""
    words = re.split(" +", text.replace("’", "'"))
    if not all(map(is_plain_word, words)):
        return []
    words[-1] = _CLOSING_PUNCTUATION.sub("", words[-1])
    return words


def _unwrap_code(reply: str) -> str:
    """Remove a fence, or backticks, from around a whole reply."""
    reply = reply.replace("\r\n", "\n")
    code = _FENCED.fullmatch(reply) or _BACKTICKED.fullmatch(reply)
    return code[1] if code else reply


def _strip_markdown(reply: str) -> str:
    """Strip sentences of their Markdown and last full stop. Leave lines that may be code alone."""
    text = unicodedata.normalize("NFC", reply).replace("\r\n", "\n").removesuffix("。")
    text = _BULLET_OR_HEADING.sub("", text)
    text = _QUOTED_SENTENCE.sub(r"\1", text)
    if text.startswith("**") or _starts_as_sentence(text):
        text = _BOLD.sub(r"\1", text)
    text = _BREAK_BETWEEN_SENTENCES.sub(" ", text)
    if "\n" in text:
        return reply
    if _starts_as_sentence(text):
        return _FULL_STOP.sub("", _BACKTICKED_NAME.sub(r"\1", text))
    return text


def _starts_as_sentence(text: str) -> bool:
    first_word = text.partition(" ")[0]
    return first_word[:1].isupper() and is_plain_word(first_word)


def _differ_in_style(words: list[str], other_words: list[str]) -> bool:
    """Tell whether the capitals differ at the start only, or because one reply is all one case.

    Replies that start alike and then differ, as "git checkout Main" may, name different things.
    """
    if words[0] == other_words[0]:
        return False
    texts = (" ".join(words), " ".join(other_words))
    return words[1:] == other_words[1:] or any(text.islower() or text.isupper() for text in texts)


def _fold_case(words: list[str]) -> list[str]:
    is_all_capitals = " ".join(words).isupper()
    folded = []
    for previous_word, word in pairwise(["", *words]):
        # Where every word is in capitals, they do not mark one as a name.
        written = word.lower() if is_all_capitals else word
        folded.append(word if has_exact_case(written, previous_word) else word.lower())
    return folded
