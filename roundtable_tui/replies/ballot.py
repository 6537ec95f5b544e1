"""The block in which a seat votes. A vote is either stated or missing: it is never guessed."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES
from roundtable_tui.replies.base import BlockModel
from roundtable_tui.replies.concerns import ConcernList, StatedConcern, resolve_concerns
from roundtable_tui.replies.errors import UnreadableReply
from roundtable_tui.replies.json_blocks import find_last_block, strip_quoted_text
from roundtable_tui.replies.option_ids import find_option_id
from roundtable_tui.replies.proposals import ProposalList
from roundtable_tui.replies.shapes import Shape, array, one_of, string
from roundtable_tui.replies.values import Text, normalize_value, to_text
from roundtable_tui.session.parsed_replies import Ballot
from roundtable_tui.session.state import option_id
from roundtable_tui.text import one_line

Confidence = Literal["low", "medium", "high"]

# A line such as "**Vote:** A", which some models write instead of JSON.
_MARKDOWN_FIELD = re.compile(
    r"^[ \t#*_-]{0,12}(?:\d\. )?[*_]{0,3}(?:my |final ){0,2}"
    r"(?P<name>vote|confidence|reasoning|concerns)[*_ ]{0,4}:[*_]{0,3}(?P<value>.*)$",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER = re.compile(r"\d{1,3}(\.\d{1,20})?%?")


def _parse_confidence(value: object) -> Confidence | None:
    text = normalize_value(to_text(value))
    if _NUMBER.fullmatch(text):
        return _grade_confidence(float(text.rstrip("%")))
    levels = [level for level in SEVERITIES if level in text]
    return levels[0] if len(levels) == 1 else None


def _grade_confidence(number: float) -> Confidence:
    """Grade a number out of 1, 10 or 100: the smallest of those scales that it fits."""
    if number > 10:
        number /= 100
    elif number > 1:
        number /= 10
    if number >= 0.8:
        return "high"
    return "medium" if number >= 0.5 else "low"


_Confidence = Annotated[Confidence | None, BeforeValidator(_parse_confidence)]


class BallotBlock(BlockModel):
    first_in_schema = ("reasoning",)

    vote: object
    confidence: Annotated[_Confidence, one_of(*SEVERITIES)] = None
    reasoning: Annotated[Text, string()] = ""
    concerns: ConcernList

    @classmethod
    def shape_for(cls, options: Mapping[str, str], rules: Sequence[str]) -> Shape:
        return cls.build_shape(
            vote=one_of(*options, ABSTAIN, example="ID"),
            concerns=array(StatedConcern.shape_for(options, rules), max_items=len(options)),
        )

    def to_ballot(self, options: Mapping[str, str], rules: Sequence[str]) -> Ballot:
        vote = find_option_id(self.vote, options)
        if vote is None:
            stated = one_line(to_text(self.vote), 40)
            choices = ", ".join([*options, ABSTAIN])
            raise UnreadableReply(f"its vote, '{stated}', is not exactly one of {choices}")
        concerns = resolve_concerns(self.concerns, vote, options, rules)
        return self.convert_to(Ballot, vote=vote, concerns=concerns)


class BallotWithOptionBlock(BallotBlock):
    # Only the prompt's text offers this, so that the example does not invite a new option.
    options: ProposalList = []


def read_ballot(reply: str, options: Mapping[str, str], rules: Sequence[str] = ()) -> Ballot:
    """Read the last ballot in a reply. `options` maps each id to its title."""
    block = BallotBlock.model_validate(_find_ballot_fields(reply, options))
    return block.to_ballot(options, rules)


def read_ballot_with_option(reply: str, options: Mapping[str, str], rules: Sequence[str]) -> Ballot:
    """Read a ballot that may add one option, and vote for it as "new"."""
    block = BallotWithOptionBlock.model_validate(_find_ballot_fields(reply, options))
    known_titles = {title.casefold() for title in options.values()}
    new_options = [each for each in block.options if each.title.casefold() not in known_titles]
    if not new_options:
        return block.to_ballot(options, rules)
    proposal = new_options[0]
    # The id is provisional: `assign_option_ids` replaces it if another option has taken it.
    new_id = next(id for id in map(option_id, count()) if id not in options)
    if to_text(block.vote).lower() == "new":
        block.vote = new_id
    ballot = block.to_ballot({**options, new_id: proposal.title}, rules)
    return ballot.model_copy(update={"proposal": proposal.model_copy(update={"id": new_id})})


def _find_ballot_fields(reply: str, options: Mapping[str, str]) -> dict[str, Any]:
    """Return the fields of the last vote, with the concerns of the last block that has any."""
    text = strip_quoted_text(reply)
    fields = _find_last_vote(text, options)
    # Repeating the vote, or listing the concerns in a separate block, withdraws no concern.
    block = find_last_block(text, "concerns", "concern")
    concern_fields = block.parse() if block else {}
    concerns = [concern_fields.get("concerns"), concern_fields.get("concern")]
    if concern_fields != fields:
        concerns.insert(0, fields.get("concerns"))
    return fields | {"concerns": concerns}


def _find_last_vote(text: str, options: Mapping[str, str]) -> dict[str, Any]:
    """Return the fields of the JSON block, unless Markdown lines after it change the vote."""
    block = find_last_block(text, "vote")
    if block is None:
        markdown = _parse_markdown_fields(text)
        if "vote" not in markdown:
            raise UnreadableReply("it holds no ballot")
        return markdown
    fields = block.parse()
    markdown = _parse_markdown_fields(text[block.end :])
    if "vote" not in markdown:
        return fields
    if find_option_id(markdown["vote"], options) == find_option_id(fields["vote"], options):
        return fields
    return markdown


def _parse_markdown_fields(text: str) -> dict[str, Any]:
    """Read lines such as `**Vote:** A`. Reasoning and concerns run on until the next field."""
    matches = list(_MARKDOWN_FIELD.finditer(text))
    boundaries = [*(match.start() for match in matches), len(text)]
    fields = {}
    for match, end in zip(matches, boundaries[1:], strict=True):
        name = match["name"].lower()
        value = text[match.start("value") : end].strip()
        if name in ("vote", "confidence"):
            value = value.partition("\n")[0]
        fields[name] = value
    # Concerns in this form have no severity field, so they are notes whatever their text says.
    return {**fields, "concerns": {"text": fields.get("concerns")}}
