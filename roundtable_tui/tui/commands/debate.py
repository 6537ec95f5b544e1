"""Steering the debate."""

import math
import re

from roundtable_tui.errors import InputError
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.slash import Command
from roundtable_tui.workflows import user_actions

_BUDGET = re.compile(r"\$?(\d{1,3}(?:,\d{3})+|\d*\.?\d+) *([km]?) *(tokens?|usd|)", re.IGNORECASE)
_SCALES = {"": 1, "k": 1000, "m": 1_000_000}


async def _continue(app: RoundtableApp, _: str) -> None:
    was_busy = app.driver.busy
    app.live.ask_again()
    await app.driver.go_on()
    if was_busy and not app.driver.session.build:
        app.notify("Another round will follow this one.")


async def _stop(app: RoundtableApp, _: str) -> None:
    await app.driver.open_executor.stop()


async def _decide(app: RoundtableApp, _: str) -> None:
    topic = app.feed.topic
    if app.driver.busy:
        raise InputError("The seats are still at work. Wait for them, or /stop first.")
    if topic is None or not (topic.options or topic.needs_user):
        raise InputError("There are no options to choose from yet.")
    session = app.driver.session
    if topic.decision and not (
        session.needs_approval or (session.build and session.build.escalation)
    ):
        raise InputError("This topic is decided. /reopen undoes the decision.")
    app.live.escalate()


async def _reopen(app: RoundtableApp, text: str) -> None:
    await app.driver.act(lambda session: user_actions.reopen(session, text))


async def _option(app: RoundtableApp, text: str) -> None:
    await app.driver.act(lambda session: user_actions.add_option(session, text))


async def _budget(app: RoundtableApp, text: str) -> None:
    found = _BUDGET.fullmatch(text)
    amount = float(found[1].replace(",", "")) * _SCALES[found[2].lower()] if found else math.inf
    if not (found and amount < 1e15):
        raise InputError("Give dollars or tokens, as in /budget 10 or /budget 500k tokens.")
    if found[3].lower().startswith("token"):
        await app.driver.act(lambda session: user_actions.set_budget(session, None, int(amount)))
        app.notify(f"This session may now use {int(amount):,} tokens in all.")
    else:
        await app.driver.act(lambda session: user_actions.set_budget(session, amount))
        app.notify(f"This session may now spend ${amount:,.2f} in all.")


COMMANDS = [
    Command("continue", "Go on after a stop, or force another round", _continue),
    Command("stop", "Stop the round; nothing is lost", _stop),
    Command("decide", "Make the call yourself", _decide),
    Command("reopen", "Undo the decision, and say why", _reopen, "[TEXT]"),
    Command("option", "Put an option of your own to the vote", _option, "TEXT"),
    Command("budget", "Set this session's limit", _budget, "USD | N tokens"),
]
