"""The blocks of an exchange: a backer's answer to a concern, and the review of that answer.

A diff is reviewed with the same block.
"""

from typing import Annotated

from pydantic import BeforeValidator

from roundtable_tui.consensus.facts import Response
from roundtable_tui.replies.base import BlockModel
from roundtable_tui.replies.errors import UnreadableReply
from roundtable_tui.replies.shapes import Shape, boolean, one_of, string
from roundtable_tui.replies.values import Text, to_text
from roundtable_tui.session.parsed_replies import Answer, Review


class AnswerBlock(BlockModel):
    identifying_keys = ("response",)

    response: Text
    text: Annotated[Text, string()] = ""

    @classmethod
    def shape_for(cls, offer: Response) -> Shape:
        return cls.build_shape(response=one_of(offer, "objection", "concede"))


def read_answer(reply: str, offer: Response) -> Answer:
    """Read an answer. A mitigation or a compromise counts as `offer`, whichever the seat wrote."""
    block = AnswerBlock.from_reply(reply)
    response = block.response.lower()
    if response == "objection":
        return block.convert_to(Answer, response="objection")
    if response == "concede":
        return block.convert_to(Answer, response="concede")
    if response not in ("mitigation", "compromise"):
        raise UnreadableReply(f"its response is not '{offer}', 'objection' or 'concede'")
    if not block.text:
        raise UnreadableReply(f"its {offer} has no text")
    return block.convert_to(Answer, response=offer)


def _parse_accepted(value: object) -> bool:
    word = to_text(value).lower()
    if word not in ("true", "yes", "false", "no"):
        raise UnreadableReply("'accepted' is neither true nor false")
    return word in ("true", "yes")


class ReviewBlock(BlockModel):
    identifying_keys = ("accepted",)
    first_in_schema = ("text",)

    accepted: Annotated[bool, BeforeValidator(_parse_accepted), boolean()]
    text: Annotated[Text, string()] = ""


def read_review(reply: str) -> Review:
    return ReviewBlock.from_reply(reply).convert_to(Review)
