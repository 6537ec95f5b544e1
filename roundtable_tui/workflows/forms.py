"""The block that each task asks for: an example, a schema, and its reader."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES, Response
from roundtable_tui.session.readings import Answer, Proposal, Proposals, Questions, Review
from roundtable_tui.text import one_line
from roundtable_tui.workflows.ballots import read_ballot, text_of
from roundtable_tui.workflows.prompt import Form
from roundtable_tui.workflows.replies import Unreadable, last_block, own_words

Schema = Mapping[str, Any]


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
    raise Unreadable(f"it holds no JSON block with '{keys[0]}'")


def texts(value: object) -> tuple[str, ...]:
    """A list of strings, from a list or from a single value."""
    items = value if isinstance(value, list) else [value]
    return tuple(filter(None, map(text_of, items)))


def ballot(options: Mapping[str, str], rules: Sequence[str]) -> Form:
    """`rules` names the policies and constraints that a concern may say are violated."""
    concern = {"option": "ID", "severity": "low|medium|high", "text": "…"}
    concern_schema = {"option": one_of(*options), "severity": one_of(*SEVERITIES), "text": string()}
    if rules:
        concern["violates"] = "name of a broken policy or constraint, or none"
        concern_schema["violates"] = one_of("none", *rules)
    return Form(
        example(vote="ID", confidence="low|medium|high", reasoning="…", concerns=[concern]),
        record(
            reasoning=string(),
            vote=one_of(*options, ABSTAIN),
            confidence=one_of(*SEVERITIES),
            concerns=array(record(**concern_schema), 0, len(options)),
        ),
        lambda reply: read_ballot(reply, options),
    )


def proposals(least: int, most: int, details: Sequence[str] = (), *, may_ask: bool = False) -> Form:
    """Between `least` and `most` options; with `may_ask`, questions for the person instead."""

    def read(reply: str) -> Proposals | Questions:
        fields = block_fields(reply, "options", "questions")
        offered = fields.get("options")
        items = offered if isinstance(offered, list) else []
        by_title = {each.title.casefold(): each for each in map(read_proposal, items) if each}
        if by_title:
            return Proposals(options=tuple(by_title.values())[:most])
        if may_ask and (questions := texts(fields.get("questions"))):
            return Questions(questions=questions[:5])
        raise Unreadable("its block has no option with a title")

    keys = ("description", *details)
    option = record(title=string(60), **dict.fromkeys(keys, string(200)))
    return Form(
        example(options=[dict.fromkeys(("title", *keys), "…")]),
        record(options=array(option, least, most)),
        read,
    )


def read_proposal(item: object) -> Proposal | None:
    given = item if isinstance(item, dict) else {"title": item}
    fields = {key: text_of(value) for key, value in given.items() if key != "id"}
    title = one_line(fields.pop("title", "") or fields.pop("name", ""), 200)
    description = fields.pop("description", "")
    details = {
        text_of(key).replace("_", "-").capitalize(): value for key, value in fields.items() if value
    }
    return Proposal(title=title, description=description, details=details) if title else None


def answer(offer: Response) -> Form:
    """`offer` is what a constructive answer counts as: first a mitigation, later a compromise."""

    def read(reply: str) -> Answer:
        fields = block_fields(reply, "response")
        response, text = text_of(fields["response"]).lower(), text_of(fields.get("text"))
        if response == "objection":
            return Answer(response="objection", text=text)
        if response not in ("mitigation", "compromise"):
            raise Unreadable(f"its response is neither '{offer}' nor 'objection'")
        if not text:
            raise Unreadable(f"its {offer} has no text")
        return Answer(response=offer, text=text)

    return Form(
        example(response=f"{offer}|objection", text="…"),
        record(response=one_of(offer, "objection"), text=string()),
        read,
    )


def review() -> Form:
    def read(reply: str) -> Review:
        fields = block_fields(reply, "accepted")
        accepted = text_of(fields["accepted"]).lower()
        if accepted not in ("true", "yes", "false", "no"):
            raise Unreadable("'accepted' is neither true nor false")
        return Review(accepted=accepted in ("true", "yes"), text=text_of(fields.get("text")))

    return Form(
        '{"accepted": true|false, "text": "…"}',
        record(text=string(), accepted={"type": "boolean"}),
        read,
    )
