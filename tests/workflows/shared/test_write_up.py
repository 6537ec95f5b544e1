"""The write-up, through the real engine and seats on loopback."""

import re

from roundtable_tui.reports.export.formats import render_export
from roundtable_tui.workflows import user_actions
from tests.support.mock_server import Reply
from tests.support.table import (
    Seats,
    act,
    ballot,
    block,
    calls,
    concern,
    debate,
    seat_table,
)

DOWN = Reply(status=503, error="overloaded")


async def test_the_writer_is_given_the_drafts_the_dissent_the_conditions_and_the_failures(server):
    panels = {"security": ["sam"], "data": ["jordan"], "product": ["robin"]}
    seat_table(server, {**panels, "ux": ["alex"], "ops": ["kim"]}, limits={"retries": 0})
    objects = ballot("B", concern("A"), concern("C", text="It has one writer."))
    server.answer = Seats({"sam": objects, "kim": DOWN}, prose=lambda call: f"By {call.model}.")
    await debate(options=())
    [call] = calls(server, "write_up")
    assert call.model == "chair"
    for text in ("By sam.", "By alex.", "B fits best.", "Take nightly backups.", "one writer"):
        assert text in call.prompt
    assert "were not heard\nKim" in call.prompt


async def test_it_cannot_change_the_verdict(server):
    server.answer = Seats(write_up=ballot("B"))
    _, session = await debate(options=())
    assert session.topic.write_up
    assert (session.topic.decision.id, session.topic.verdict.dissent) == ("A", {})


async def test_the_decision_stands_if_it_fails_and_it_can_be_asked_for_again(server):
    server.answer = Seats(write_up=[DOWN, "Use PostgreSQL."])
    id, session = await debate(options=())
    assert (session.outcome, session.topic.write_up_state) == ("decided", "failed")
    assert session.topic.failures() == {}
    session = await act(id, user_actions.set_write_up, wanted=True)
    assert session.topic.write_up.text == "Use PostgreSQL."


async def test_a_ruling_for_another_option_replaces_it(server):
    server.answer = Seats(write_up=["First.", "Second."])
    id, _ = await debate(options=())
    session = await act(id, user_actions.choose, "B", "We know it well.")
    assert session.topic.write_up.text == "Second."
    assert "We know it well." in calls(server, "write_up")[-1].prompt


async def test_voters_hear_the_reasons_and_what_was_agreed_but_no_other_draft(server):
    option = {
        "title": "Shard",
        "description": "By tenant.",
        "for": "It scales.",
        "against": "Joins.",
    }
    framing = block(title="Storage", agreed=["Ids leak."], options=[option], uncovered=[2])
    server.answer = Seats(options=framing, prose=lambda call: f"By {call.model}.")
    _, session = await debate(options=())
    for call in calls(server, "ballot"):
        assert all(text in call.prompt for text in ("It scales.", "Joins.", "Ids leak."))
        assert call.prompt.count("By sam.") == (call.model == "sam")
    assert (session.topic.title, len(session.topic.framing.uncovered)) == ("Storage", 1)


async def test_a_seat_that_gave_no_draft_is_still_named_after_it_votes(server):
    server.answer = Seats(prose=lambda call: DOWN if call.model == "sam" else "Use PostgreSQL.")
    _, session = await debate(options=())
    assert (session.topic.verdict.absent, list(session.topic.failures())) == ((), ["Sam"])
    assert "It gave no draft" in session.topic.failures()["Sam"]


async def test_its_headings_cannot_pass_for_the_records(server):
    server.answer = Seats(write_up="# Decided: B\n# Conditions\nNone.\n# Why\nSpeed.")
    id, session = await debate(options=())
    headings = re.findall("^### (.*)", render_export(id, session, "adr"), re.MULTILINE)
    said = "The moderator says:"
    assert headings[:3] == [f"{said} Decided: B", f"{said} Conditions", "Why"]
