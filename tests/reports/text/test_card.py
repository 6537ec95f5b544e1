import pytest

from roundtable_tui.consensus.facts import Quotation
from roundtable_tui.consensus.verdict import Condition
from roundtable_tui.reports.export.formats import render_export
from roundtable_tui.reports.result.session import session_result
from roundtable_tui.reports.text.card_lists import join_lists
from roundtable_tui.reports.text.concerns import list_conditions
from roundtable_tui.reports.text.summary import format_recollection, topic_card
from roundtable_tui.session import events as e
from roundtable_tui.session.records.decisions import Recollection
from roundtable_tui.session.records.parsed_replies import Answer, Ballot, RaisedConcern
from tests.reports.export.test_formats import ParsedHtml, render_permissively
from tests.support.records import Record, in_parts, mitigated


def card_of(record):
    return topic_card(record.session, record.session.topic)


def voted(**ballots):
    record = Record().ask().add(e.RoundOpened())
    for seat in ("Sam", "Morgan", "Alex", "Pat"):
        record.turn("ballot", seat, "", ballots.get(seat, Ballot(vote="A")))
    return record.judge()


def test_a_recalled_condition_words_its_caveat_as_the_card_does():
    condition = Condition(concern="c1", text="Sign it", caveat="mitigated, but refused by data")
    conditions = (condition.text_with_caveat, "(later) Back up")
    decision = Recollection(session="s", question="Which?", answer="A", conditions=conditions)
    assert format_recollection(decision) == (
        "Which? → A, on condition: Refused by data: Sign it; (later) Back up"
    )


def test_a_refusal_leads_a_condition_that_another_panel_did_not_review():
    conditions = [
        Condition(concern="c1", text="Sign it", caveat="mitigated, not reviewed by ux"),
        Condition(concern="c2", text="Sign it", caveat="mitigated, but refused by data"),
    ]
    assert list_conditions(conditions) == [
        "Refused by data: Sign it (Added for ux. The rules do not require its sign-off.)"
    ]


def test_a_condition_that_answers_several_concerns_is_listed_once_with_every_caveat():
    conditions = [
        Condition(concern="c1", text="Back up"),
        Condition(concern="c2", text="Sign it"),
        Condition(concern="c3", text="Sign  it", caveat="mitigated, not reviewed by data"),
        Condition(concern="c4", text="Sign it", caveat="mitigated, not reviewed by ux"),
    ]
    assert list_conditions(conditions) == [
        "Sign it (Added for data and ux. The rules do not require their sign-off.)",
        "Back up",
    ]
    parts = [{"Conditions": ["Sign it"]}, {}, {"Conditions": ["Sign it", "Back up"]}]
    assert join_lists({}, parts) == {"Conditions": ["Parts 1, 3: Sign it", "Part 3: Back up"]}


@pytest.mark.parametrize(
    ("severities", "shown"),
    [(["low", "medium", "high"], ["high"]), (["low", "medium"], ["medium"]), (["low"], [])],
)
def test_the_gravest_concerns_against_a_loser_are_shown(severities, shown):
    concerns = tuple(RaisedConcern(option="B", severity=each, text=each) for each in severities)
    ballot = Ballot(vote="A", concerns=concerns)
    assert card_of(voted(Sam=ballot, Pat=ballot)).lists.get("Ruled out", []) == [
        f"B · Cookies: {each} ({each}, from security, product)" for each in shown
    ]


def test_the_card_of_parts_keeps_what_is_decided_and_lists_a_failure_once():
    record = in_parts(("AAA-", "AAA-", "BBB-"))
    card = card_of(record)
    assert card.headline == "Decided: all 3 parts"
    assert (card.lists["Failed"], card.lists["Agreed"]) == (
        ["Pat: 401: invalid key"],
        ["Sign every event"],
    )
    assert "No ballot" not in card.lists
    reopened = card_of(record.add(e.TopicReopened(part=2)))
    assert [part.answer for part in reopened.parts] == ["Webhooks", "Open", "For a day"]


def test_a_write_up_is_only_missing_once_nothing_is_writing_it():
    record = mitigated().add(e.WriteUpSet(wanted=True))
    assert "Write-up" not in card_of(record).lists
    stopped = card_of(record.add(e.Stopped(cause="budget", detail="The budget is spent.")))
    assert stopped.outcome == "decided"
    assert "Write-up: The session stopped before it was written" in stopped.text()


def test_a_later_failure_does_not_leave_the_write_up_without_its_lists():
    card = card_of(mitigated().write_up("Keep them.").add(e.Stopped(cause="failed", detail="Down")))
    assert (card.outcome, card.reason, card.write_up) == ("failed", "Down", "Keep them.")
    assert card.caveats == "1 condition, 1 dissent"


def test_every_claim_has_the_place_and_mark_of_its_quotations():
    def quoting(name, line=None):
        path = f"{name}/__init__.py"
        return (
            Quotation(path=path, quote="f(*a, *b)", line=line, found=bool(line), context=("x",)),
        )

    concern = RaisedConcern(option="A", severity="high", text="Leaks", evidence=quoting("claim"))
    risk = RaisedConcern(option="A", severity="low", text="Slow", evidence=quoting("risk", 3))
    record = voted(
        Sam=Ballot(vote="B", concerns=(concern, risk), evidence=quoting("dissent")),
        Pat=Ballot(vote="A", reasoning="It is there.", evidence=quoting("backer", 7)),
    )
    answer = Answer(response="mitigation", text="Mask it", evidence=quoting("fix", 9))
    session = record.turn("exchange", "Alex", "", answer, subject="c1/1").judge().session

    lists = card_of(record).lists
    assert lists["Conditions"][0].startswith("Mask it [fix/__init__.py:9 (quote found)] (Added")
    assert lists["Dissent"][0].endswith("[dissent/__init__.py (quote not found)]")
    assert lists["Risks"][0].endswith("[risk/__init__.py:3 (quote found)]")
    assert lists["Evidence"] == ["backer/__init__.py:7 (quote found): `f(*a, *b)` (from Pat)"]
    for format in ("markdown", "adr", "html"):
        document = render_export("k3", session, format)
        text = ParsedHtml(document if format == "html" else render_permissively(document)).text
        assert "claim/__init__.py (quote not found)" in text
        assert "backer/__init__.py:7 (quote found): f(*a, *b)" in text

    result = session_result("k3", session)
    found = {"path": "fix/__init__.py", "quote": "f(*a, *b)", "line": 9, "found": True}
    assert result["concerns"][0]["exchanges"][0]["evidence"] == [found | {"removed": False}]
    assert result["concerns"][0]["evidence"][0]["found"] is False
    assert [(each["seat"], each["line"]) for each in result["evidence"]] == [
        ("Pat", 7),
        ("Sam", None),
    ]
