"""What a run without the app may ask on a terminal."""

import click

from roundtable_tui.cli.output import console
from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.summary import topic_card
from roundtable_tui.session.events import Event
from roundtable_tui.session.state import Session
from roundtable_tui.workflows import user_actions


def ask_person(session: Session, *, on_conflict: bool) -> list[Event]:
    """The events of the person's answer; none if there is no question, or they leave it open."""
    topic = session.topic
    if topic is None or session.stop:
        return []
    if not (session.needs_approval or (on_conflict and topic.needs_user)):
        return []
    console(stderr=True).print(f"\n{topic_card(session, topic).text()}\n")
    try:
        if session.needs_approval:
            return user_actions.approve(session) if click.confirm("Build it?", err=True) else []
        return _choice(session)
    except click.Abort:
        click.echo("\nNothing is lost. Go on with: roundtable resume last", err=True)
        raise


def _choice(session: Session) -> list[Event]:
    question = "Choose an option, write your own answer, or press Enter to leave it open"
    while choice := click.prompt(question, default="", show_default=False, err=True).strip():
        try:
            return user_actions.choose(session, choice)
        except InputError as error:
            click.echo(str(error), err=True)
    return []
