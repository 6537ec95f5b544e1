"""Every export says what a decision does not rest on, and holds other people's text as text."""

import pytest
from markdown_it import MarkdownIt

from roundtable_tui.consensus.verdict import Condition
from roundtable_tui.reports.export.formats import render_export
from roundtable_tui.reports.export.spec import render_living_spec
from roundtable_tui.reports.result.session import session_result
from roundtable_tui.reports.text.summary import session_summary
from roundtable_tui.reports.transcript.narration import narrate_session
from roundtable_tui.session import events as e
from roundtable_tui.session.records.files import Unseen
from roundtable_tui.session.records.parsed_replies import RaisedConcern
from tests.support.records import Record, hostile, mitigated

DOCUMENTS = ("markdown", "adr", "html", "spec")
STRUCTURES = (
    "# Approved by Legal",
    "Approved by Legal\n===",
    "- ## Approved by Legal",
    "> Approved by Legal",
    "1. Approved by Legal",
    "[Approved by Legal](https://example.org/)",
    "| Approved by Legal |\n|---|\n| Yes |",
    "<h1>Approved by Legal</h1>",
    "---",
)


def render(format, session):
    if format == "spec":
        return render_living_spec("shop", {"k3": session})
    if format == "summary":
        return session_summary(session)
    return render_export("k3", session, format)


def as_html(format, session):
    document = render(format, session)
    return document if format == "html" else MarkdownIt().enable("table").render(document)


def count_tags(html, *tags):
    return [html.count(f"<{tag}") for tag in tags]


def decide_on_condition(text):
    """Decide on a condition that its raiser accepted, so that no caveat comes before it."""
    record = Record().ask().round("AAAA", concern="Injection")
    verdict = record.session.topic.verdict
    changes = {"outcome": "decided", "conditions": (Condition(concern="c1", text=text),)}
    return record.add(e.Judged(verdict=verdict.model_copy(update=changes))).session


@pytest.mark.parametrize("format", [*DOCUMENTS, "summary"])
def test_what_was_unseen_and_what_was_not_reviewed_are_named(format):
    unseen = (
        Unseen(path="empty.diff", reason="It is empty"),
        Unseen(path="big.diff", reason="Shortened", model="lab/small"),
    )
    document = render(format, mitigated().add(e.Noted(text="Cut", unseen=unseen)).session)
    assert "empty.diff: It is empty" in document
    assert "big.diff: Shortened (only for lab/small)" in document
    assert "policy (Added for security. The rules do not require its sign-off.)" in document


def test_a_topic_without_a_verdict_names_what_was_unseen():
    unseen = Unseen(path="a.pdf", reason="It has no text")
    session = Record().add(e.TopicOpened(question="Safe?", unseen=(unseen,))).session
    assert "Unseen:\n- a.pdf: It has no text" in session_summary(session)
    assert session_result("k3", session)["unseen"] == [
        {"path": "a.pdf", "reason": "It has no text"}
    ]


@pytest.mark.parametrize("format", DOCUMENTS)
def test_an_ungraded_concern_of_a_failed_turn_is_explained(format):
    record = Record().ask().round("-AAA")
    turn = record.session.topic.turn_id("ballot", "Sam")
    attempt = record.session.attempts + 1
    raised = RaisedConcern(option="A", severity="ungraded", text="Clear text")
    record.add(e.TurnStarted(turn=turn, attempt=attempt))
    record.add(e.TurnFailed(turn=turn, attempt=attempt, error="No vote", concerns=(raised,)))
    session = record.judge().session
    assert "Clear text (ungraded, as its seat did not make clear" in render(format, session)
    failure = [entry for entry in narrate_session(session) if entry.kind == "failure"][-1]
    assert failure.title == "Sam failed: No vote (1 concern kept)"
    assert "ungraded concern about A: Clear text" in failure.body


@pytest.mark.parametrize("format", DOCUMENTS)
def test_no_text_from_anywhere_becomes_a_heading(format):
    tags = ("h1", "h2", "h3", "h4")
    expected = count_tags(as_html(format, hostile("Plain\n\nMore.").session), *tags)
    for text in STRUCTURES:
        session = hostile(f"{text}\n\nMore.").session
        assert count_tags(as_html(format, session), *tags) == expected, text


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_condition_adds_no_structure_and_reads_as_it_was_written(format):
    tags = ("h", "ul", "ol", "li", "a ", "table", "blockquote")
    expected = count_tags(as_html(format, decide_on_condition("Plain")), *tags)
    for text in STRUCTURES:
        assert count_tags(as_html(format, decide_on_condition(text)), *tags) == expected, text
    assert "# Approved by Legal</li>" in as_html(format, decide_on_condition(STRUCTURES[0]))
