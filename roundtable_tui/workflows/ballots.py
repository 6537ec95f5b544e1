"""Reads a ballot from a reply. A vote is stated or it is missing: it is never guessed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES, Severity
from roundtable_tui.session.readings import Ballot, RaisedConcern
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.replies import Unreadable, last_block, own_words

MAX_CONCERNS = 20

_FIELD_LINE = re.compile(
    r"^[ \t#*_-]{0,12}(?:\d\. )?[*_]{0,3}(?:my |final ){0,2}(vote|confidence|reasoning|concerns)"
    r"[*_ ]{0,4}:[*_]{0,3}(.*)$",
    re.IGNORECASE | re.MULTILINE,
)
_DECORATION = " \t\n*_`'\"[]().!"
_ID_WITH_GLOSS = re.compile(r"([a-z]{1,2})[*_`\])]*\s?(?:[(:.,)]|[-–—] |[–—])(.*)", re.DOTALL)
_HEDGE = re.compile(r"\b(?:or|not|no|never|unless|if|maybe|either)\b|\?")
_NOTHING = {"", "none", "n/a", "na", "null", "no", "no concerns", "nothing", "-"}
_SEVERITY_WORDS: dict[str, Severity] = {
    **dict.fromkeys(("high", "critical", "blocker", "blocking", "severe", "major"), "high"),
    **dict.fromkeys(("", "low", "minor", "note", "info", "none"), "low"),
}


def read_ballot(reply: str, options: Mapping[str, str]) -> Ballot:
    """The seat's last word on these options, given as titles by id."""
    return ballot_from(ballot_fields(reply, options), options)


def ballot_fields(reply: str, options: Mapping[str, str]) -> dict[str, Any]:
    """The fields of the ballot, from its JSON block or from its `**Vote:** A` lines."""
    words = own_words(reply)
    block = last_block(words, "vote")
    after_block = block.start + len(block.source) if block else 0
    lines = _field_lines(words[after_block:])
    if block:
        fields = block.fields()
        if "vote" not in lines or _option(lines["vote"], options) == _option(
            fields["vote"], options
        ):
            return fields
    if "vote" not in lines:
        raise Unreadable("it holds no ballot")
    return lines


def ballot_from(fields: Mapping[str, Any], options: Mapping[str, str]) -> Ballot:
    vote = _option(fields["vote"], options)
    if vote is None:
        choices = ", ".join([*options, ABSTAIN])
        stated = one_line(text_of(fields["vote"]), 40)
        raise Unreadable(f"its vote, '{stated}', is not exactly one of {choices}")
    concerns = sorted(
        _concerns(fields.get("concerns"), vote, options),
        key=lambda concern: (concern.violates is None, -SEVERITIES.index(concern.severity)),
    )
    return Ballot(
        vote=vote,
        confidence=_confidence(fields.get("confidence")),
        reasoning=text_of(fields.get("reasoning")),
        concerns=tuple(concerns[:MAX_CONCERNS]),
    )


def text_of(value: object) -> str:
    """Any JSON value as harmless text. JSON escapes can spell what the stream was cleaned of."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    text = "; ".join(clean(str(item)).strip() for item in items)
    # The dots of our example, copied back, say nothing.
    return text if text.strip(".… ") else ""


def _field_lines(words: str) -> dict[str, str]:
    lines = list(_FIELD_LINE.finditer(words))
    ends = [*(line.start() for line in lines[1:]), len(words)][: len(lines)]
    fields = {}
    for line, end in zip(lines, ends, strict=True):
        key, value = line[1].lower(), words[line.start(2) : end].strip()
        fields[key] = value.partition("\n")[0] if key in ("vote", "confidence") else value
    return fields


def _plain(text: str) -> str:
    return one_line(text).casefold().strip(_DECORATION)


def _option(value: object, options: Mapping[str, str]) -> str | None:
    """The one option that the value names by its id or its exact title."""
    if not isinstance(value, str):
        return None
    said = _plain(value)
    if said in (ABSTAIN, "abstained", "abstention", "i abstain"):
        return ABSTAIN
    bare = re.sub(r"^(?:option|proposal|approach)\b[ :#]*", "", said).strip(_DECORATION)
    if bare.upper() in options:
        return bare.upper()
    titles = {id: _plain(title) for id, title in options.items()}
    for id, title in titles.items():
        if said == f"{title} ({id.lower()}" or bare == f"{id.lower()} {title}":
            return id
    if titled := [id for id, title in titles.items() if said and title == said]:
        return titled[0] if len(titled) == 1 else None
    return _glossed_id(bare, titles)


def _glossed_id(said: str, titles: Mapping[str, str]) -> str | None:
    """`B (MongoDB)`, unless the gloss hedges or points at another option."""
    match = _ID_WITH_GLOSS.fullmatch(said)
    if not match or (id := match[1].upper()) not in titles:
        return None
    gloss = match[2].strip(_DECORATION).replace(titles[id], "")
    words = set(re.findall(r"\w+", gloss))
    # A lone "a" is an option's id; among other words it is the article.
    others = words - {"a"} if len(words) > 2 else words
    names_another = any(
        other != id and (other.lower() in others or (title and f" {title} " in f" {gloss} "))
        for other, title in titles.items()
    )
    return None if names_another or _HEDGE.search(gloss) else id


def _confidence(value: object) -> Literal["high", "medium", "low"] | None:
    said = _plain(text_of(value))
    if re.fullmatch(r"\d{1,3}(\.\d{1,20})?%?", said):
        number = float(said.rstrip("%"))
        share = number if number <= 1 else number / (10 if number <= 10 else 100)
        return "high" if share >= 0.8 else "medium" if share >= 0.5 else "low"
    named = [level for level in SEVERITIES if level in said]
    return named[0] if len(named) == 1 else None


def _concerns(value: object, vote: str, options: Mapping[str, str]) -> Iterator[RaisedConcern]:
    for item in value if isinstance(value, list) else [value]:
        fields = item if isinstance(item, dict) else {"text": item}
        text = text_of(fields.get("text") or fields.get("description") or fields.get("concern"))
        # An unknown word for the severity must not turn a risk into a note.
        severity = _SEVERITY_WORDS.get(_plain(text_of(fields.get("severity"))), "medium")
        violates = text_of(fields.get("violates"))
        violates = "" if _plain(violates) in _NOTHING or violates == "False" else violates
        is_note = severity == "low" and not violates
        if is_note and _plain(text) in _NOTHING:
            continue
        aimed = fields.get("option")
        named = [_option(each, options) for each in (aimed if isinstance(aimed, list) else [aimed])]
        targets = [id for id in named if id in options]
        # A risk whose target cannot be told stands against every option, so no veto is missed.
        fallback = [vote] if is_note and vote != ABSTAIN else list(options)
        for option in targets or fallback:
            yield RaisedConcern(
                option=option or "",
                severity=severity,
                text=text or "No reason was given.",
                violates=violates or None,
                repeats=text_of(fields.get("repeats")) or None,
            )
