"""A session as one page that needs nothing else, runs nothing and loads nothing."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markdown_it import MarkdownIt
from markupsafe import Markup

from roundtable_tui.reports.export.provenance import byline, caveats, session_title
from roundtable_tui.reports.text.narration import narrate_session
from roundtable_tui.reports.text.summary import STANDING_LABELS, quorum_answer, topic_card
from roundtable_tui.reports.text.tallies import tallies
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import clean, one_line

_HUES = 6


class _Reader(MarkdownIt):
    """Markdown without raw HTML or images, whose links lead only to the web."""

    def __init__(self) -> None:
        super().__init__("js-default", {"breaks": True, "maxNesting": 20})
        self.disable("image")

    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://"))


def page(id: str, session: Session) -> str:
    style = _file("page.css")
    written = _template().render(
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        title=session_title(id, session),
        byline=byline(id, session),
        caveats=caveats(session),
        seats=session.table.seats,
        topics=[_topic(session, topic) for topic in session.topics],
        entries=narrate_session(session),
    )
    return clean(written)


def _topic(session: Session, topic: Topic) -> dict[str, Any]:
    findings = topic.verdict.findings if topic.verdict else ()
    return {
        "topic": topic,
        "card": topic_card(session, topic),
        "answer": quorum_answer(topic) if session.traits.groups_replies else None,
        "tallies": tallies(topic),
        "seats": topic.round.table.seats if topic.round else (),
        "hues": {option: f"hue{index % _HUES}" for index, option in enumerate(topic.options)},
        "standings": {finding.concern: STANDING_LABELS[finding.standing] for finding in findings},
    }


@cache
def _template() -> Template:
    reader = _Reader()
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["markdown"] = lambda text: Markup(reader.render(text))
    environment.filters["one_line"] = one_line
    return environment.from_string(_file("page.html"))


def _file(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")
