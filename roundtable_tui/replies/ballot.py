"""Reads a ballot from a reply. A vote is stated or it is missing: it is never guessed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES
from roundtable_tui.replies.concerns import read_concerns
from roundtable_tui.replies.option_ids import option_named, plain, text_of
from roundtable_tui.replies.prose import UnreadableReply, last_block, own_words
from roundtable_tui.session.parsed_replies import Ballot
from roundtable_tui.text import one_line

_FIELD_LINE = re.compile(
    r"^[ \t#*_-]{0,12}(?:\d\. )?[*_]{0,3}(?:my |final ){0,2}(vote|confidence|reasoning|concerns)"
    r"[*_ ]{0,4}:[*_]{0,3}(.*)$",
    re.IGNORECASE | re.MULTILINE,
)


def read_ballot(reply: str, options: Mapping[str, str], rules: Sequence[str] = ()) -> Ballot:
    """The seat's last word on these options, given as titles by id."""
    return ballot_from(ballot_fields(reply, options), options, rules)


def ballot_fields(reply: str, options: Mapping[str, str]) -> dict[str, Any]:
    """The fields of the ballot, from its JSON block or from its `**Vote:** A` lines."""
    words = own_words(reply)
    block = last_block(words, "vote")
    fields = block.fields() if block else {}
    lines = _field_lines(words[block.start + len(block.source) if block else 0 :])
    if "vote" in lines and (
        not block or option_named(lines["vote"], options) != option_named(fields["vote"], options)
    ):
        # The concerns of this form are notes, whatever they call themselves.
        fields = lines | {"concerns": {"text": lines.get("concerns")}}
    if "vote" not in fields:
        raise UnreadableReply("it holds no ballot")
    # To state the vote again, or the concerns apart from it, withdraws none of them.
    raising = last_block(words, "concerns", "concern")
    raised = raising.fields() if raising else {}
    own = [] if raised == fields else [fields.get("concerns")]
    return fields | {"concerns": [*own, raised.get("concerns"), raised.get("concern")]}


def ballot_from(
    fields: Mapping[str, Any], options: Mapping[str, str], rules: Sequence[str]
) -> Ballot:
    vote = option_named(fields["vote"], options)
    if vote is None:
        choices = ", ".join([*options, ABSTAIN])
        stated = one_line(text_of(fields["vote"]), 40)
        raise UnreadableReply(f"its vote, '{stated}', is not exactly one of {choices}")
    return Ballot(
        vote=vote,
        confidence=_confidence(fields.get("confidence")),
        reasoning=text_of(fields.get("reasoning")),
        concerns=read_concerns(fields["concerns"], vote, options, rules),
    )


def _field_lines(words: str) -> dict[str, str]:
    lines = list(_FIELD_LINE.finditer(words))
    ends = [*(line.start() for line in lines[1:]), len(words)][: len(lines)]
    fields = {}
    for line, end in zip(lines, ends, strict=True):
        key, value = line[1].lower(), words[line.start(2) : end].strip()
        fields[key] = value.partition("\n")[0] if key in ("vote", "confidence") else value
    return fields


def _confidence(value: object) -> Literal["high", "medium", "low"] | None:
    said = plain(text_of(value))
    if re.fullmatch(r"\d{1,3}(\.\d{1,20})?%?", said):
        number = float(said.rstrip("%"))
        share = number if number <= 1 else number / (10 if number <= 10 else 100)
        return "high" if share >= 0.8 else "medium" if share >= 0.5 else "low"
    named = [level for level in SEVERITIES if level in said]
    return named[0] if len(named) == 1 else None
