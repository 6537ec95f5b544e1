"""One topic as an architectural decision record, in the layout of MADR 4."""

import json

from roundtable_tui.errors import InputError
from roundtable_tui.reports.export.markdown import (
    answer_block,
    caveat_blocks,
    labelled,
    votes_table,
)
from roundtable_tui.reports.export.markup import bullets, document, heading, line, quote, section
from roundtable_tui.reports.export.provenance import byline, day_of
from roundtable_tui.reports.text.summary import Card, concern_line, topic_card
from roundtable_tui.session.state import Option, Session, Topic
from roundtable_tui.text import one_line, pluralize


def decision_record(id: str, session: Session, number: int | None = None) -> str:
    """The topic of this number; by default the latest that was decided, or else the latest."""
    topic = _chosen(id, session, number)
    result = topic_card(session, topic)
    return document(
        _front_matter(session, topic),
        heading(1, topic.question),
        *caveat_blocks(session),
        section(2, "Context and Problem Statement", *_context(topic)),
        section(2, "Decision Drivers", bullets(_drivers(session))),
        section(2, "Considered Options", bullets(map(_name, topic.options.values()))),
        section(2, "Decision Outcome", *_outcome(topic, result, answer_block(session, topic))),
        section(
            2, "Pros and Cons of the Options", *(_weighed(topic, o) for o in topic.options.values())
        ),
        section(2, "More Information", *_more(id, session, topic)),
    )


def _chosen(id: str, session: Session, number: int | None) -> Topic:
    if not session.topic:
        raise InputError(f"Nothing was asked in session {id}, so it has no decision to record.")
    if number is None:
        return next((topic for topic in reversed(session.topics) if topic.decision), session.topic)
    if not 1 <= number <= len(session.topics):
        has = pluralize(len(session.topics), "topic")
        raise InputError(f"Session {id} has {has}. See them with: roundtable sessions show {id}")
    return session.topics[number - 1]


def _front_matter(session: Session, topic: Topic) -> str:
    seats = ", ".join(f"{seat.name} ({seat.model})" for seat in session.table.seats)
    ruled = topic.decision and topic.verdict and topic.verdict.ruled
    panels = f"the panels, by {session.algorithm_of(topic).name}"
    people = {"decision-makers": "the person who asked" if ruled else panels, "consulted": seats}
    return "\n".join(
        [
            "---",
            f"status: {'accepted' if topic.decision else 'proposed'}",
            f"date: {day_of(session, topic)}",
            *(f"{key}: {json.dumps(line(who), ensure_ascii=False)}" for key, who in people.items()),
            "---",
        ]
    )


def _context(topic: Topic) -> list[str]:
    recalled = [f"{each.question} → {each.answer} ({each.session})" for each in topic.recalled]
    return [
        quote(topic.question),
        *labelled("Asked of the person", list(topic.questions)),
        *labelled("Added by the person", [remark.text for remark in topic.remarks]),
        *labelled("Attached", [attachment.path for attachment in topic.attachments]),
        *labelled("Earlier decisions", recalled),
    ]


def _drivers(session: Session) -> list[str]:
    drivers = [(each.name, each.value) for each in session.table.constraints]
    drivers += [(each.id, each.rule or each.description or "") for each in session.policies]
    return [": ".join(filter(None, driver)) for driver in drivers]


def _outcome(topic: Topic, result: Card, answer: str) -> list[str]:
    parts = dict(result.parts)
    consequences = [
        *(f"Neutral, because it rests on a condition: {c}" for c in parts.pop("Conditions", [])),
        *(f"Bad, because a risk remains: {risk}" for risk in parts.pop("Risks", [])),
    ]
    if topic.decision:
        opening = f'Chosen option: "{topic.decision.title}", because of the verdict:'
    else:
        opening = f"No option is chosen yet. {result.headline}."
    return [
        line(f"{opening} {result.reason}"),
        line(result.basis),
        answer,
        *(block for label, lines in parts.items() for block in labelled(label, lines)),
        section(3, "Consequences", bullets(consequences)),
    ]


def _weighed(topic: Topic, option: Option) -> str:
    # Each seat's last word for the option, even if it then changed its mind.
    arguments = {
        seat: ballot.reasoning
        for round in topic.rounds
        for seat, ballot in round.ballots.items()
        if ballot.vote == option.id and ballot.reasoning
    }
    points = [
        *(f"{label}: {text}" for label, text in option.details.items()),
        *(f"Good, because {one_line(why, 600)} ({seat})" for seat, why in arguments.items()),
        *(
            f"{'Neutral' if concern.severity == 'low' else 'Bad'}, because {concern_line(concern)}"
            for concern in topic.concerns.values()
            if concern.option == option.id
        ),
    ]
    weighed = bullets(points) or "No seat argued for it or against it."
    return section(3, _name(option), quote(option.description), weighed)


def _more(id: str, session: Session, topic: Topic) -> list[str]:
    others = [f"{t.number}: {one_line(t.question, 200)}" for t in session.topics if t is not topic]
    return [
        line(byline(id, session)),
        votes_table(topic),
        *labelled("How it was judged", list(topic.verdict.trace) if topic.verdict else []),
        *labelled("The session's other topics", others),
    ]


def _name(option: Option) -> str:
    return f"{option.id} · {option.title}"
