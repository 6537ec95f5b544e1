"""Reviews that end: what a later review makes of earlier findings."""

import pytest

from roundtable_tui.reports.review.what_if import trace_findings
from roundtable_tui.reports.transcript.narration import narrate_event
from roundtable_tui.workflows import user_actions
from tests.support.reviews import (
    CODE,
    SILENT,
    ReviewSeats,
    added_file,
    finding,
    make_brief,
    record,
    result_of,
    run_review,
    statuses,
)

LEAK = finding("It leaks", "medium")
EDITED = make_brief([added_file(text=f"import log\n{CODE}")], fail_on="medium")
MENDED = make_brief(
    [added_file(text=CODE.replace("-= amount", "-= checked(sum)"))], fail_on="medium"
)
ELSEWHERE = make_brief([added_file("other.py", "print('nothing of note')\n")])


def all_vote(vote):
    return dict.fromkeys(("kai", "sam", "noor"), vote)


@pytest.fixture
def confirmed():
    return run_review(ReviewSeats({"kai": [LEAK]}), make_brief(fail_on="medium"))


@pytest.fixture
def dismissed(confirmed):
    return record(confirmed, user_actions.dismiss_finding(confirmed, "F1", "Checked upstream"))


def test_a_dismissal_lasts_with_no_further_call_while_its_text_stands(dismissed):
    seats = ReviewSeats({"sam": [finding("it LEAKS!", "high")]}, same=SILENT)

    result = result_of(run_review(seats, EDITED, after=[dismissed]))

    [again] = result["findings"]
    assert (again["status"], again["reason"], again["line"]) == ("dismissed", "Checked upstream", 3)
    assert (result["outcome"], len(seats.calls)) == ("passed", 3)


@pytest.mark.parametrize(
    ("severity", "same", "status"),
    [
        ("medium", [["R1", "R2"]], "dismissed"),
        ("medium", [], "confirmed"),
        ("high", [["R1", "R2"]], "confirmed"),
    ],
)
def test_other_words_stay_dismissed_only_if_matched_and_no_graver(
    dismissed, severity, same, status
):
    seats = ReviewSeats({"sam": [finding("Money is lost", severity)]}, same=same)

    assert statuses(run_review(seats, EDITED, after=[dismissed])) == {"Money is lost": status}


def test_a_dismissal_ends_when_its_text_changes(dismissed):
    raised = finding("It leaks", quote="account.balance -= checked(sum)")

    session = run_review(ReviewSeats({"kai": [raised]}), MENDED, after=[dismissed])

    assert statuses(session) == {"It leaks": "confirmed"}


def test_the_moderator_cannot_stretch_a_dismissal_to_another_file(dismissed):
    seats = ReviewSeats({"kai": [finding("It leaks", "medium", path="b.py")]}, same=[["R1", "R2"]])

    session = run_review(seats, make_brief([added_file(), added_file("b.py")]), after=[dismissed])

    assert statuses(session) == {"It leaks": "confirmed"}


def test_a_dismissal_is_passed_on_by_reviews_that_do_not_meet_it(dismissed):
    second = run_review(ReviewSeats(), ELSEWHERE, after=[dismissed])
    third = run_review(ReviewSeats(), EDITED, after=[second])

    fourth = run_review(ReviewSeats({"kai": [LEAK]}), EDITED, after=[third])

    assert statuses(third) == {}
    assert statuses(fourth) == {"It leaks": "dismissed"}


def test_a_dismissal_in_an_older_review_outranks_a_newer_confirmation(confirmed):
    newer = run_review(ReviewSeats(), EDITED, after=[confirmed])
    [ruled] = user_actions.dismiss_finding(confirmed, "F1", "Checked upstream")
    confirmed.log[-1] = confirmed.log[-1].model_copy(update={"at": newer.log[-1].at})
    record(confirmed, [ruled])

    assert run_review(ReviewSeats(), EDITED, after=[newer, confirmed]).outcome == "passed"


@pytest.mark.parametrize(
    ("vote", "earlier", "outcome"),
    [
        ("confirm", "open", "blocked"),
        ("refute", "fixed", "passed"),
        ("unsure", "open", "escalated"),
        (SILENT, "open", "escalated"),
    ],
)
def test_a_confirmed_finding_is_voted_on_again_though_nobody_raises_it(
    confirmed, vote, earlier, outcome
):
    second = run_review(ReviewSeats(votes=all_vote(vote)), MENDED, after=[confirmed])
    third = run_review(ReviewSeats(), MENDED, after=[confirmed, second])

    assert [each["earlier"] for each in result_of(second)["findings"]] == [earlier]
    assert second.outcome == outcome
    assert len(statuses(third)) == (0 if earlier == "fixed" else 1)


def test_the_transcript_says_that_a_finding_is_an_earlier_one(confirmed):
    second = run_review(ReviewSeats(votes=all_vote("refute")), MENDED, after=[confirmed])

    titles = [entry.title for event in second.log if (entry := narrate_event(second, event))]

    assert "No seat found anything. Checking 1 finding of an earlier review again" in titles
    assert sum(title.endswith(" no longer sees 1 earlier finding") for title in titles) == 3
    assert trace_findings(second.topic) == ("F1: Fixed: 3 of 3 panels found it fixed",)


def test_reviewing_the_same_text_again_fixes_nothing(confirmed):
    seats = ReviewSeats(votes=all_vote("refute"))

    session = run_review(seats, make_brief(fail_on="medium"), after=[confirmed])

    assert session.outcome == "escalated"
    assert "the text has not changed" in result_of(session)["findings"][0]["trace"][-1]


def test_a_finding_in_a_file_outside_the_review_is_neither_fixed_nor_forgotten(confirmed):
    second = run_review(ReviewSeats(votes=all_vote("refute")), ELSEWHERE, after=[confirmed])
    third = run_review(ReviewSeats(), EDITED, after=[second])

    assert statuses(second) == {}
    assert [each["title"] for each in result_of(second)["remembered"]] == ["It leaks"]
    assert third.outcome == "blocked"


def test_a_finding_that_is_raised_again_is_listed_once_and_follows_a_rename(confirmed):
    renamed = added_file("billing.py").model_copy(
        update={"status": "renamed", "old_path": "pay.py"}
    )
    seats = ReviewSeats({"sam": [finding("It leaks", "low", path="billing.py")]})

    [again] = result_of(run_review(seats, make_brief([renamed]), after=[confirmed]))["findings"]

    assert (again["earlier"], again["severity"], again["path"]) == ("open", "medium", "billing.py")
    assert again["fingerprint"] == result_of(confirmed)["findings"][0]["fingerprint"]


def test_seats_are_told_nothing_of_an_earlier_review(confirmed):
    first = ReviewSeats({"kai": [LEAK]})
    later = ReviewSeats()

    run_review(first, EDITED)
    run_review(later, EDITED, after=[confirmed])

    assert later.prompts("find") == first.prompts("find")
    assert later.prompts("examine", "sam") == first.prompts("examine", "sam")


def test_a_fixed_finding_does_not_move_to_a_line_that_it_only_cited():
    raised = finding("It leaks", "medium")
    raised["evidence"].append({"path": "pay.py", "quote": "return retry_forever(charge, account)"})
    first = run_review(ReviewSeats({"kai": [raised]}))

    session = run_review(ReviewSeats(votes=all_vote("refute")), MENDED, after=[first])

    [fixed] = result_of(session)["findings"]
    assert (fixed["earlier"], fixed["line"]) == ("fixed", None)
    assert session.topic.findings[0].finding.place.quote == "account.balance -= amount"
