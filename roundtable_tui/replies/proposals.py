"""The block in which a seat proposes options, or asks the user questions first."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, model_validator

from roundtable_tui.replies.base import BlockModel
from roundtable_tui.replies.errors import UnreadableReply
from roundtable_tui.replies.shapes import Shape, array, string
from roundtable_tui.replies.values import Texts, to_text
from roundtable_tui.session.parsed_replies import Proposal, Proposals, Questions
from roundtable_tui.text import one_line

_MAX_QUESTIONS = 5
_MAX_TITLE_CHARS = 200
_PARAGRAPH = string(max_chars=200)


class ProposedOption(BlockModel):
    title: Annotated[str, string(max_chars=60)]
    description: Annotated[str, _PARAGRAPH]
    # Every other field that the seat wrote, by label: "trade_offs" becomes "Trade-offs".
    details: dict[str, str]

    @model_validator(mode="before")
    @classmethod
    def _collect_details(cls, value: object) -> dict[str, object]:
        fields = value if isinstance(value, dict) else {"title": value}
        # Ids are ours to assign.
        texts = {key: to_text(item) for key, item in fields.items() if key != "id"}
        title = texts.pop("title", "") or texts.pop("name", "")
        description = texts.pop("description", "")
        return {
            "title": one_line(title, _MAX_TITLE_CHARS),
            "description": description,
            "details": {_format_label(key): text for key, text in texts.items() if text},
        }


def _format_label(key: str) -> str:
    return to_text(key).replace("_", "-").capitalize()


def _parse_proposals(value: object) -> list[Proposal]:
    """Read a list of options, dropping those with no title and keeping one for each title."""
    if not isinstance(value, list):
        return []
    options = [ProposedOption.model_validate(item) for item in value]
    by_title = {option.title.casefold(): option for option in options if option.title}
    return [option.convert_to(Proposal) for option in by_title.values()]


ProposalList = Annotated[list[Proposal], BeforeValidator(_parse_proposals)]


class ProposalsBlock(BlockModel):
    identifying_keys = ("options", "questions")

    options: ProposalList = []
    # Only the prompt's text offers this, where the workflow allows questions.
    questions: Texts = ()

    @classmethod
    def shape_for(cls, min_options: int, max_options: int, details: Sequence[str]) -> Shape:
        option = ProposedOption.build_shape(**dict.fromkeys(details, _PARAGRAPH))
        return cls.build_shape(options=array(option, min_items=min_options, max_items=max_options))


def read_proposals(reply: str, max_options: int, *, may_ask: bool) -> Proposals | Questions:
    block = ProposalsBlock.from_reply(reply)
    if block.options:
        return block.convert_to(Proposals, options=block.options[:max_options])
    if may_ask and block.questions:
        return block.convert_to(Questions, questions=block.questions[:_MAX_QUESTIONS])
    raise UnreadableReply("its block has no option with a title")
