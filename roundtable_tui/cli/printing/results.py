"""Print a session's result on standard output."""

import sys

import click

from roundtable_tui.cli.output import make_console, print_json
from roundtable_tui.reports.result.reply import reply_result
from roundtable_tui.reports.result.session import session_result
from roundtable_tui.reports.review.report import make_report
from roundtable_tui.reports.review.text import render_text
from roundtable_tui.reports.text.card import Card
from roundtable_tui.reports.text.summary import full_answer, quorum_answer, topic_card
from roundtable_tui.reports.text.usage import format_usage
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import defuse_ci_commands

_OUTCOME_COLOURS = {"decided": "green", "synthesized": "cyan", "failed": "red", "halted": "red"}


def print_card(card: Card) -> None:
    if not sys.stdout.isatty():
        click.echo(defuse_ci_commands(card.text()))
        return
    colour = _OUTCOME_COLOURS.get(card.outcome, "yellow")
    console = make_console()
    console.print(card.outcome_text(), style=f"bold {colour}")
    if card.notice:
        console.print(card.notice)
    if card.write_up:
        # Imported here, as only a terminal needs it.
        from rich.padding import Padding

        # Rich wraps inside the padding, so not even a long line reaches the margin.
        console.print(Padding(card.write_up, (1, 0, 1, 4), expand=False))
    console.print(card.body())


def print_result(session_id: str, session: Session, *, as_json: bool) -> None:
    """Print the result of the session's latest topic."""
    if as_json:
        print_json(session_result(session_id, session))
        return
    if session.topic and session.topic.review:
        print_review(session_id, session)
        return
    if session.topic:
        print_card(topic_card(session, session.topic))
        _print_full_answer(session, session.topic)
    click.echo(f"\n{_format_footer(session_id, session)}")


def print_review(session_id: str, session: Session) -> None:
    console = make_console() if sys.stdout.isatty() else None
    click.echo(render_text(make_report(session_id, session), console))


def _format_footer(session_id: str, session: Session) -> str:
    footer = f"Session {session_id} · {format_usage(session.usage)}"
    if session.start.scripted:
        footer += " · scripted seats"
    return footer


def _print_full_answer(session: Session, topic: Topic) -> None:
    """Print the seats' whole reply, where that is the result rather than a step towards a build."""
    if not session.traits.groups_replies or session.traits.iterates_on_check:
        return
    if answer := quorum_answer(topic):
        click.echo(f"\n{answer}")


def print_plain_answer(session: Session, *, has_succeeded: bool) -> None:
    """Print a quorum's answer alone. A failure or a conflict goes to standard error."""
    topic = session.topics[-1]
    answer = full_answer(topic) if has_succeeded else None
    is_only_preferred = topic.round is not None and topic.round.preferred is not None
    if answer is None or is_only_preferred:
        click.echo(defuse_ci_commands(topic_card(session, topic).text()), err=True)
    if answer is not None:
        click.echo(answer)


def print_reply(session_id: str, session: Session, *, as_json: bool) -> None:
    """Print a seat's reply to the latest question. Why there is none goes to standard error."""
    reply = reply_result(session)
    if as_json:
        print_json(session_result(session_id, session))
    elif reply["text"] is not None and sys.stdout.isatty():
        # A terminal would break a line in the middle of a word.
        make_console().print(reply["text"])
    elif reply["text"] is not None:
        click.echo(reply["text"])
    if reply["text"] is None:
        click.echo(f"Error: {reply['seat']} did not answer. {reply['error']}", err=True)
