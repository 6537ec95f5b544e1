"""The block that each task asks for: an example, a schema, and its reader."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES, Response
from roundtable_tui.replies.ballot import ballot_fields, ballot_from, read_ballot
from roundtable_tui.replies.option_ids import text_of
from roundtable_tui.replies.prose import UnreadableReply, last_block, own_words
from roundtable_tui.session.parsed_replies import (
    Answer,
    Ballot,
    Likeness,
    ParsedReply,
    Plan,
    Proposal,
    Proposals,
    Questions,
    Review,
)
from roundtable_tui.session.state import option_id
from roundtable_tui.text import one_line

Schema = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ReplyFormat:
    """The block that a reply must end with."""

    example: str
    schema: Mapping[str, Any]
    # Raises `UnreadableReply` with the reason.
    read: Callable[[str], ParsedReply]


# Strings and lists are bounded because a small model under a schema never closes them otherwise.
def string(limit: int = 300) -> Schema:
    return {"type": "string", "minLength": 1, "maxLength": limit}


def one_of(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def array(items: Schema, least: int, most: int) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def record(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def example(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def block_fields(reply: str, *keys: str) -> dict[str, Any]:
    """The fields of the reply's last block that has one of these keys."""
    if block := last_block(own_words(reply), *keys):
        return block.fields()
    raise UnreadableReply(f"it holds no JSON block with '{keys[0]}'")


def texts(value: object) -> tuple[str, ...]:
    """A list of strings, from a list or from a single value."""
    items = value if isinstance(value, list) else [value]
    flat = (list(item.values()) if isinstance(item, dict) else item for item in items)
    return tuple(filter(None, map(text_of, flat)))


def ballot(options: Mapping[str, str], rules: Sequence[str]) -> ReplyFormat:
    """`rules` names the policies and constraints that a concern may say are violated."""
    concern = {"option": "ID", "severity": "low|medium|high", "text": "…"}
    concern_schema = {"option": one_of(*options), "severity": one_of(*SEVERITIES), "text": string()}
    if rules:
        concern["violates"] = "name of a broken policy or constraint, or none"
        concern_schema["violates"] = one_of("none", *rules)
    return ReplyFormat(
        example(vote="ID", confidence="low|medium|high", reasoning="…", concerns=[concern]),
        record(
            reasoning=string(),
            vote=one_of(*options, ABSTAIN),
            confidence=one_of(*SEVERITIES),
            concerns=array(record(**concern_schema), 0, len(options)),
        ),
        lambda reply: read_ballot(reply, options, rules),
    )


def ballot_with_option(options: Mapping[str, str], rules: Sequence[str]) -> ReplyFormat:
    """A ballot that may add one option, and back it as "new"."""

    def read(reply: str) -> Ballot:
        fields = ballot_fields(reply, options)
        known = {title.casefold() for title in options.values()}
        offered = (each for each in _offered(fields) if each.title.casefold() not in known)
        if (proposal := next(offered, None)) is None:
            return ballot_from(fields, options, rules)
        id = option_id(len(options))
        if text_of(fields["vote"]).lower() == "new":
            fields["vote"] = id
        cast = ballot_from(fields, {**options, id: proposal.title}, rules)
        return cast.model_copy(update={"proposal": proposal})

    return replace(ballot(options, rules), read=read)


def proposals(
    least: int, most: int, details: Sequence[str] = (), *, may_ask: bool = False
) -> ReplyFormat:
    """Between `least` and `most` options; with `may_ask`, questions for the person instead."""

    def read(reply: str) -> Proposals | Questions:
        fields = block_fields(reply, "options", "questions")
        if offered := _offered(fields):
            return Proposals(options=tuple(offered[:most]))
        if may_ask and (questions := texts(fields.get("questions"))):
            return Questions(questions=questions[:5])
        raise UnreadableReply("its block has no option with a title")

    keys = ("description", *details)
    option = record(title=string(60), **dict.fromkeys(keys, string(200)))
    return ReplyFormat(
        example(options=[dict.fromkeys(("title", *keys), "…")]),
        record(options=array(option, least, most)),
        read,
    )


def _offered(fields: Mapping[str, Any]) -> list[Proposal]:
    items = fields["options"] if isinstance(fields.get("options"), list) else []
    return list({each.title.casefold(): each for each in map(_proposal, items) if each}.values())


def _proposal(item: object) -> Proposal | None:
    given = item if isinstance(item, dict) else {"title": item}
    fields = {key: text_of(value) for key, value in given.items() if key != "id"}
    title = one_line(fields.pop("title", "") or fields.pop("name", ""), 200)
    description = fields.pop("description", "")
    details = {
        text_of(key).replace("_", "-").capitalize(): value for key, value in fields.items() if value
    }
    return Proposal(title=title, description=description, details=details) if title else None


def answer(offer: Response) -> ReplyFormat:
    """`offer` is what a constructive answer counts as: first a mitigation, later a compromise."""

    def read(reply: str) -> Answer:
        fields = block_fields(reply, "response")
        response, text = text_of(fields["response"]).lower(), text_of(fields.get("text"))
        if response == "objection":
            return Answer(response="objection", text=text)
        if response not in ("mitigation", "compromise"):
            raise UnreadableReply(f"its response is neither '{offer}' nor 'objection'")
        if not text:
            raise UnreadableReply(f"its {offer} has no text")
        return Answer(response=offer, text=text)

    return ReplyFormat(
        example(response=f"{offer}|objection", text="…"),
        record(response=one_of(offer, "objection"), text=string()),
        read,
    )


def review() -> ReplyFormat:
    def read(reply: str) -> Review:
        fields = block_fields(reply, "accepted")
        accepted = text_of(fields["accepted"]).lower()
        if accepted not in ("true", "yes", "false", "no"):
            raise UnreadableReply("'accepted' is neither true nor false")
        return Review(accepted=accepted in ("true", "yes"), text=text_of(fields.get("text")))

    return ReplyFormat(
        '{"accepted": true|false, "text": "…"}',
        record(text=string(), accepted={"type": "boolean"}),
        read,
    )


def likeness(seats: Sequence[str]) -> ReplyFormat:
    """Scores for the replies of these seats, which the judge knows as 1, 2, 3…"""
    numbered = {str(number): seat for number, seat in enumerate(seats, 1)}

    def read(reply: str) -> Likeness:
        fields = block_fields(reply, "scores")
        try:
            scores = tuple(
                (numbered[str(row["a"])], numbered[str(row["b"])], float(str(row["score"])))
                for row in fields["scores"]
            )
        except (KeyError, OverflowError, TypeError, ValueError):
            raise UnreadableReply(
                "each score needs the reply numbers a and b, and a score"
            ) from None
        if not all(0 <= score <= 1 for _, _, score in scores):
            raise UnreadableReply("a score is not between 0 and 1")
        return Likeness(scores=scores, differences=texts(fields.get("differences"))[:10])

    score = {"type": "number", "enum": [tenth / 10 for tenth in range(11)]}
    row = record(a=one_of(*numbered), b=one_of(*numbered), score=score)
    return ReplyFormat(
        example(scores=[{"a": 1, "b": 2, "score": 0.5}], differences=["…"]),
        record(scores=array(row, 0, len(seats) ** 2 // 2), differences=array(string(), 0, 5)),
        read,
    )


def plan() -> ReplyFormat:
    lists, strings = ("components", "steps", "dependencies"), ("summary", "testing", "rollback")

    def read(reply: str) -> Plan:
        fields = block_fields(reply, "steps")
        if not 0 < len(texts(fields["steps"])) <= 20:
            raise UnreadableReply("a plan needs five to ten steps")
        listed = {key: texts(fields.get(key)) for key in lists}
        return Plan.model_validate(listed | {key: text_of(fields.get(key)) for key in strings})

    return ReplyFormat(
        example(
            summary="…", components=["…"], steps=["…"], dependencies=[], testing="…", rollback="…"
        ),
        record(
            summary=string(),
            components=array(string(80), 0, 6),
            steps=array(string(150), 5, 10),
            dependencies=array(string(80), 0, 4),
            testing=string(),
            rollback=string(),
        ),
        read,
    )
