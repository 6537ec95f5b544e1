"""Word the judge's sentences for their reader: you, or someone who was not there.

The judge's own words never change, as they are stored, given to models and returned as JSON. To a
model, "You chose B" would say that it had chosen. So they are reworded here, as they are shown.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from roundtable_tui.consensus.verdict import Confidence
from roundtable_tui.reports.text.card import Card

OWNER = "the session's owner"
_CAPITAL_OWNER = OWNER.capitalize()
CONFIDENCE_MEANING = (
    "Confidence rates the count, not how sure the seats are. A split or a missing seat lowers it."
)

# The stretches of our sentences that a user or a model wrote, in the groups. They stay as they are.
_QUOTED = re.compile(
    r"""
    (?:The\ person|You)\ (?:chose|confirmed|dismissed)\ [^:·]*:\ (?P<reason>.*)
    | \(it\ names\ (?P<violated>.*),\ which\ is\ no\ constraint
    | \(it\ violates\ the\ \w+\ (?P<rule>(?:[^()]|\([^()]*\))*)
    | \b[A-Z]+\ ·\ (?P<title>.*?)(?=\.\ Part\ \d+:\ |\Z)
    """,
    re.VERBOSE | re.DOTALL,
)
# Stands in for such a stretch during rewording. Cleaned text never has a control character.
_GAP = "\0"

# Patterns and what replaces them, applied in order. Each is narrow, as a name may have its words.
_PLAIN_PHRASES = {
    r"(^|: )The person chose\b": r"\1You chose",
    r" has the person decide$": " leaves it to you",
    r"(:|, so) the person decides(?=;|$)": r"\1 you decide",
    r", with what the person has said$": ", with what you have said",
    r" (accepted what|a veto that) the person (said|overrode)\b": r" \1 you \2",
    r" heard the person, and still refuses$": " heard you, and still refuses",
    r"(\d (?:is|are) left to) the person\b": r"\1 you",
    r" holds it to be (?=\w+, and cannot)": " rates it ",
    r"(\d panels) hold(s?) ": r"\1 back\2 ",
    r" holds (?=\w+(?:;| \(| as its plurality))": " backs ",
    r" backs (confirm|refute)\b": r" votes to \1",
    r" as its plurality\b": ", its most popular option",
    r"; it wins as the plurality\b": "; it wins, as no option has more",
    r"\b([Nn]o) single option has\b": r"\1 option has",
    r"\(exchange (\d+) of ": r"(try \1 of ",
    r" is mitigated, not reviewed by (.+)$": r" is answered; \1's sign-off is not required",
    r" is mitigated, but refused by (.+)$": r" has an answer that \1 refused",
    r" gets no exchange:": " is not open to an answer:",
    r", with no exchange left:": ", and the seats have no tries left to settle it:",
    r" \(its one counted seat\)": " (1 vote)",
    r" got no answer when its raiser was asked\b": " has an answer that its panel failed to review",
    r" skips a row that needs one\b": " skips a rule that needs one",
}
_FIXED_PHRASES = {
    r"^Refuted: ": "Fixed: ",
    r"\b(?:back|vote for) refute\b": "found it fixed",
    r"\bvotes to refute\b": "found it fixed",
    r"\bvotes to confirm\b": "still sees it",
}
_SUBJECT_PHRASES = {
    r"^You ask ": f"{_CAPITAL_OWNER} asks ",
    r"^(- |Part \d+: )?You\b": rf"\1{_CAPITAL_OWNER}",
}
_DOCUMENT_PHRASES = _SUBJECT_PHRASES | {
    r"\. You chose (?=\w+\.$)": f". {_CAPITAL_OWNER} chose ",
    r"^Your call\b": "Needs a decision",
    r"^Decided by you$": f"Decided by {OWNER}",
    r"(:|, so) you decide(?=;|$)": rf"\1 {OWNER} decides",
    r", with what you have said$": f", with what {OWNER} has said",
    r"\b(accepted what|a veto that) you (said|overrode)\b": rf"\1 {OWNER} \2",
    r" heard you, and still refuses$": f" heard {OWNER}, and still refuses",
    r"((?:\d is|\d are|would be|would still be) left to) you\b": rf"\1 {OWNER}",
    r" leaves it to you$": f" leaves it to {OWNER}",
    r" (answers|has questions for) you$": rf" \1 {OWNER}",
    r" (accepts|refuses) your answer\b": rf" \1 the answer of {OWNER}",
    r" as before your ruling\b": f" as before {OWNER} ruled",
    r" that you attach$": " that are attached",
}


def describe_confidence(confidence: Confidence) -> str:
    return "only one vote" if confidence == "single" else f"{confidence} confidence"


def plain_words(sentence: str) -> str:
    """Reword a sentence of the judge's for the screen."""
    return _replace_phrases(sentence, _PLAIN_PHRASES)


def fixed_words(sentence: str) -> str:
    """Reword a sentence of the screen's about an earlier finding that no longer holds."""
    return _replace_phrases(sentence, _FIXED_PHRASES)


def document_words(sentence: str) -> str:
    """Reword a sentence of the screen's for a document, whose reader is not "you"."""
    return _replace_phrases(sentence, _DOCUMENT_PHRASES)


def document_action(title: str) -> str:
    """Reword the "You" that begins something that the user did, and nothing after it."""
    return _replace_phrases(title, _SUBJECT_PHRASES)


def document_headline(headline: str) -> str:
    """Reword the outcome, but not the title that follows it."""
    outcome, colon, title = headline.partition(": ")
    return document_words(outcome) + colon + title


def document_card(card: Card) -> Card:
    parts = []
    for part in card.parts:
        answer = re.sub(r"\(chosen by you\)$", f"(chosen by {OWNER})", part.answer)
        if part.answer == part.card.headline:
            answer = document_headline(answer)
        parts.append(replace(part, answer=answer, card=document_card(part.card)))
    return replace(
        card,
        headline=document_headline(card.headline),
        reason=document_words(card.reason),
        parts=tuple(parts),
    )


def _replace_phrases(sentence: str, phrases: Mapping[str, str]) -> str:
    ours, quoted = _take_out_quoted(sentence)
    for pattern, replacement in phrases.items():
        ours = re.sub(pattern, replacement, ours)
    pieces = ours.split(_GAP, maxsplit=len(quoted))
    return "".join(piece + text for piece, text in zip(pieces, [*quoted, ""], strict=True))


def _take_out_quoted(sentence: str) -> tuple[str, list[str]]:
    """Return the sentence with a gap for each stretch that is not ours, and those stretches."""
    ours, quoted, position = [], [], 0
    for match in _QUOTED.finditer(sentence):
        assert match.lastgroup
        ours.append(sentence[position : match.start(match.lastgroup)])
        quoted.append(match[match.lastgroup])
        position = match.end(match.lastgroup)
    return _GAP.join([*ours, sentence[position:]]), quoted
