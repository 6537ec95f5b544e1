"""Sums up a seat's finished turn in a word or two, such as its vote."""

from collections.abc import Collection, Mapping
from typing import assert_never

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.session.records.parsed_replies import (
    Answer,
    Answers,
    Ballot,
    Ballots,
    Change,
    Duplicates,
    Findings,
    Likeness,
    Parts,
    Plan,
    Proposals,
    Questions,
    Review,
    Reviews,
    SeatReply,
    Votes,
    WriteUp,
)
from roundtable_tui.session.topic import Topic
from roundtable_tui.session.turn import Turn
from roundtable_tui.text import pluralize
from roundtable_tui.tui.drawing.lines import BLANK, SPACE, Line, join_spans
from roundtable_tui.tui.drawing.marks import vote_chip, vote_letter

# More votes than this do not fit beside a name with their parts' numbers.
_MAX_NUMBERED_VOTES = 3
_PAST_TENSES = {
    "draft": "drafted",
    "plan": "planned",
    "merge": "merged",
    "conversation": "answered",
    "write_up": "written up",
}


def finished_label(topic: Topic, turn: Turn) -> Line:
    reply = turn.reading
    match reply:
        case Ballot():
            return _ballot_label(reply)
        case Ballots():
            return _ballots_label(reply, len(topic.parts))
        case Proposals() | Parts() | Questions():
            return _framing_label(turn, reply)
        case Answer() | Answers():
            return _answers_label([reply] if isinstance(reply, Answer) else reply.answers.values())
        case Review() | Reviews():
            return _reviews_label([reply] if isinstance(reply, Review) else reply.reviews.values())
        case Change():
            if reply.before == reply.after:
                return (("– no change", "warning"),)
            return _done("committed")
        case Findings() | Votes():
            return _review_label(topic, turn)
        case Plan() | Duplicates() | SeatReply() | WriteUp() | Likeness() | None:
            return _done(_PAST_TENSES.get(turn.id.task, "done"))
        case _:
            assert_never(reply)


def standing_vote(topic: Topic, turn: Turn) -> Line:
    """Keep a seat's vote in its place after another turn. Behind "refuses", it would mislead."""
    # A ballot's label shows the vote already, and votes no longer matter during a build.
    if isinstance(turn.reading, Ballot | Change) or turn.id.task == "diff_review":
        return BLANK
    if topic.round is None or turn.id.seat not in topic.round.ballots:
        return BLANK
    return (*_ticked_vote(topic.round.ballots[turn.id.seat].vote), SPACE)


def render_votes(votes: Mapping[int, str], part_count: int) -> Line:
    """Draw votes on parts as `1:A 3:B` or, if there are many, as a letter for each part."""
    if len(votes) <= _MAX_NUMBERED_VOTES:
        return join_spans(vote_letter(vote, part) for part, vote in votes.items())
    parts = range(1, part_count + 1)
    return tuple(vote_letter(votes[part]) if part in votes else ("·", "muted") for part in parts)


def _done(text: str) -> Line:
    return ((f"✓ {text}", "success"),)


def _ticked_vote(vote: str) -> Line:
    return (("✓ ", "success"), vote_chip(vote))


def _review_label(topic: Topic, turn: Turn) -> Line:
    """Count over all the seat's calls of this stage, as a large review takes many."""
    stage = (turn.id.seat, turn.id.task)
    replies = [each.reading for id, each in topic.turns.items() if (id.seat, id.task) == stage]
    if isinstance(turn.reading, Votes):
        votes = sum(len(each.votes) for each in replies if isinstance(each, Votes))
        return _done(pluralize(votes, "vote"))
    findings = sum(len(each.findings) for each in replies if isinstance(each, Findings))
    return _done(pluralize(findings, "finding"))


def _ballot_label(ballot: Ballot) -> Line:
    if ballot.vote == ABSTAIN:
        return (("– abstains", "muted"),)
    label = _ticked_vote(ballot.vote)
    if ballot.confidence:
        label += ((f" {ballot.confidence}", "muted"),)
    return label


def _ballots_label(reply: Ballots, part_count: int) -> Line:
    votes = {part: ballot.vote for part, ballot in reply.ballots.items()}
    if not votes:
        return (("✗ no vote", "warning"),)
    if set(votes.values()) == {ABSTAIN}:
        return (("– abstains", "muted"),)
    return (("✓ ", "success"), *render_votes(votes, part_count))


def _framing_label(turn: Turn, reply: Proposals | Parts | Questions) -> Line:
    if isinstance(reply, Questions):
        return (("? asks you", "warning"),)
    if isinstance(reply, Proposals):
        return _done(pluralize(len(reply.options), "option"))
    if turn.id.task == "framing":
        return _done(pluralize(len(reply.parts), "part"))
    return _done(pluralize(sum(len(part.options) for part in reply.parts), "option"))


def _answers_label(answers: Collection[Answer]) -> Line:
    """Of several answers, point out those that leave a concern standing."""
    responses = [answer.response for answer in answers]
    if "concede" in responses:
        return ((f"concedes{_format_share(responses.count('concede'), answers)}", "warning"),)
    if responses == ["objection"]:
        return (("objection", "warning"),)
    if "objection" in responses:
        return ((f"objects{_format_share(responses.count('objection'), answers)}", "warning"),)
    if len(responses) == 1:
        return ((f"+ {responses[0]}", "success"),)
    return _done(f"{len(responses)} answers")


def _reviews_label(reviews: Collection[Review]) -> Line:
    refusals = sum(not review.accepted for review in reviews)
    if refusals == 0:
        return _done("accepts")
    if refusals == len(reviews):
        return (("✗ refuses", "warning"),)
    return ((f"refuses{_format_share(refusals, reviews)}", "warning"),)


def _format_share(count: int, whole: Collection[object]) -> str:
    return f" {count} of {len(whole)}" if len(whole) > 1 else ""
