"""The living spec: what has been decided, on what terms, and what is still open."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.reports.export.markdown import card_blocks
from roundtable_tui.reports.export.markup import (
    HEADING_WIDTH,
    bullets,
    document,
    heading,
    line,
    quote,
    section,
)
from roundtable_tui.reports.export.provenance import SCRIPTED_CAVEAT, day_of
from roundtable_tui.reports.text.comparison import compare_with_algorithm
from roundtable_tui.reports.text.summary import topic_card
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line, pluralize

# What an algorithm says of itself, as opposed to how it judges.
_WORDING = {"version", "description", "prose", "places", "text"}


class _Item(NamedTuple):
    id: str
    session: Session
    topic: Topic


def render_living_spec(
    name: str,
    sessions: Mapping[str, Session],
    *,
    highlight: bool = False,
    project_algorithm: Algorithm | None = None,
) -> str:
    """The spec of these sessions, by id and oldest first.

    `highlight` adds what each decision would be under the algorithm that its session has since
    switched to, and under the project's.
    """
    items = list(_items(sessions))
    decided = [item for item in items if item.topic.decision]
    undecided = [item for item in items if not item.topic.decision]
    is_scripted = any(session.start.scripted for session in sessions.values())
    counts = (
        f"{pluralize(len(decided), 'decision')} and {pluralize(len(undecided), 'open question')}"
    )
    return document(
        heading(1, f"Spec: {name}"),
        line(f"{counts}, from {pluralize(len(sessions), 'session')}."),
        line(f"**{SCRIPTED_CAVEAT}**") if is_scripted else "",
        _affected(items, project_algorithm) if highlight else "",
        section(2, "Decisions", *map(_standing, decided)),
        section(2, "Overrides", bullets(filter(None, map(_override, decided)))),
        section(2, "Open questions", *map(_standing, undecided)),
    )


def _items(sessions: Mapping[str, Session]) -> Iterator[_Item]:
    """Every topic, but for those that a fork only repeats."""
    seen = set()
    for id, session in sessions.items():
        for topic in session.topics:
            key = (
                session.start.at,
                topic.number,
                topic.question,
                topic_card(session, topic).text(),
            )
            if key not in seen:
                seen.add(key)
                yield _Item(id, session, topic)


def _standing(item: _Item) -> str:
    id, session, topic = item
    headline, *rest = card_blocks(topic_card(session, topic))
    description = quote(topic.decision.description) if topic.decision else ""
    source = line(f"Session {id}, topic {topic.number}, {day_of(session, topic)}.")
    # A heading holds only the start of a long question.
    asked = quote(one_line(topic.question, 2000)) if len(topic.question) > HEADING_WIDTH else ""
    return section(3, topic.question, asked, headline, description, *rest, source)


def _override(item: _Item) -> str:
    verdict = item.topic.verdict
    if not (verdict and verdict.ruled):
        return ""
    return f"**{one_line(item.topic.question, 120)}** {verdict.reason} (session {item.id})"


def _affected(items: list[_Item], project_algorithm: Algorithm | None) -> str:
    comparisons = [
        compare_with_algorithm(item.session, algorithm, item.topic)
        for item in items
        if item.topic.verdict and item.topic.rounds
        for algorithm in _successors(item, project_algorithm)
    ]
    comparisons.sort(key=lambda comparison: not comparison.changed)
    summary = "Nothing is affected: every topic was judged by the algorithm that is now in force."
    if comparisons:
        changed = sum(comparison.changed for comparison in comparisons)
        summary = (
            f"{changed} of {pluralize(len(comparisons), 'result')} would change under the algorithm"
            " now in force. The record stands as it is until you reopen a topic."
        )
    sides = (comparison.markdown(level=3).rstrip("\n") for comparison in comparisons)
    return section(2, "Affected by a change of algorithm", summary, *sides)


def _successors(item: _Item, project_algorithm: Algorithm | None) -> Iterator[Algorithm]:
    """The algorithms in force now, where they are not the one that judged the topic."""
    known = [item.session.algorithm_of(item.topic).model_dump(exclude=_WORDING)]
    for algorithm in filter(None, (item.session.algorithm, project_algorithm)):
        if (rules := algorithm.model_dump(exclude=_WORDING)) not in known:
            known.append(rules)
            yield algorithm
