"""Say in a few words what a seat did in a finished turn."""

from collections import Counter
from typing import assert_never

from roundtable_tui.consensus.facts import ABSTAIN, Concern, Response
from roundtable_tui.reports.text.concerns import describe_appeal
from roundtable_tui.reports.text.review_replies import describe_review_reply
from roundtable_tui.session.records.parsed_replies import (
    Answer,
    Answers,
    Ballot,
    Ballots,
    Change,
    Duplicates,
    Findings,
    Likeness,
    ParsedReply,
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
from roundtable_tui.session.records.turns import Task, TurnId
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import one_line, pluralize

RESPONSE_NOUNS: dict[Response, str] = {
    "mitigation": "mitigation",
    "compromise": "compromise",
    "objection": "objection",
    "concede": "concession",
}


def describe_action(topic: Topic, turn: TurnId, reply: ParsedReply | None) -> str:
    """Return the verb phrase that follows the seat's name, such as `votes A · Kafka`."""
    known = topic.all_concerns
    concerns = [known[id] for id in turn.concerns if id in known]
    match reply:
        case Ballot():
            return describe_vote(topic, reply)
        case Ballots():
            return _describe_votes(reply)
        case Parts() if turn.task == "framing":
            return f"splits the question into {pluralize(len(reply.parts), 'part')}"
        case Questions():
            return "has questions for you"
        case Answer() | Answers() if concerns:
            return _describe_answers(reply, concerns)
        case Review() | Reviews():
            return _describe_reviews(turn, reply, concerns)
        case Findings() | Duplicates() | Votes():
            return describe_review_reply(topic, reply)
        case Change():
            return _describe_change(turn, reply)
        case SeatReply(needs_vote=True):
            return "says that this needs a vote"
        case (
            Answer()
            | Answers()
            | Proposals()
            | Parts()
            | WriteUp()
            | SeatReply()
            | Likeness()
            | Plan()
            | None
        ):
            return _describe_task(turn.task)
        case _:
            assert_never(reply)


def describe_vote(topic: Topic | None, ballot: Ballot) -> str:
    if ballot.vote == ABSTAIN:
        return "abstains"
    action = f"votes {ballot.vote}"
    if topic and ballot.vote in topic.options:
        action += f" · {one_line(topic.options[ballot.vote].title, 80)}"
    if ballot.confidence:
        action += f" ({ballot.confidence})"
    return action


def name_parts(numbers: list[int]) -> str:
    """Return `part 2` or `parts 1, 3`."""
    noun = "part" if len(numbers) == 1 else "parts"
    return f"{noun} {', '.join(map(str, numbers))}"


def _describe_votes(reply: Ballots) -> str:
    ballots = sorted(reply.ballots.items())
    phrases = []
    if votes := [f"{part}:{each.vote}" for part, each in ballots if each.vote != ABSTAIN]:
        phrases.append(f"votes {', '.join(votes)}")
    if abstained := [part for part, each in ballots if each.vote == ABSTAIN]:
        phrases.append(f"abstains on {name_parts(abstained)}")
    return " and ".join(phrases) or "casts no ballot"


def _describe_answers(reply: Answer | Answers, concerns: list[Concern]) -> str:
    answers = [reply] * len(concerns) if isinstance(reply, Answer) else [*reply.answers.values()]
    if len(answers) != 1:
        counts = Counter(RESPONSE_NOUNS[answer.response] for answer in answers)
        kinds = ", ".join(pluralize(count, noun) for noun, count in counts.items())
        return f"answers {pluralize(len(answers), 'concern')}: {kinds}"
    subject = f"{concerns[0].panel}'s concern about {concerns[0].option}"
    response = answers[0].response
    if response == "objection":
        return f"objects to {subject}"
    if response == "concede":
        return f"concedes {subject}"
    return f"offers a {response} for {subject}"


def _describe_reviews(turn: TurnId, reply: Review | Reviews, concerns: list[Concern]) -> str:
    if isinstance(reply, Review):
        accepted = [reply.accepted] * max(1, len(concerns))
    else:
        accepted = [review.accepted for review in reply.reviews.values()]
    if len(accepted) != 1:
        if turn.is_appeal:
            return f"accepts your answer to {sum(accepted)} of its {len(accepted)} concerns"
        return f"accepts {sum(accepted)} of {len(accepted)} answers"
    verb = "accepts" if accepted[0] else "refuses"
    if concerns and turn.is_appeal:
        return f"{verb} your answer, and {describe_appeal(concerns[0], accepted[0])}"
    if concerns:
        return f"{verb} the answer"
    return f"{verb} the change"


def _describe_change(turn: TurnId, change: Change) -> str:
    # A job's subject is "BUILD/STEP".
    _, _, step = turn.subject.partition("/")
    if change.before == change.after:
        return f"changes nothing in step {step}"
    return f"commits step {step} ({change.after[:8]})"


def _describe_task(task: Task) -> str:  # noqa: C901
    match task:
        case "draft":
            return "drafts"
        case "framing":
            return "sets out the options"
        case "proposal":
            return "proposes"
        case "compromise":
            return "adds a compromise"
        case "alternative":
            return "proposes an alternative"
        case "likeness":
            return "compares the replies"
        case "synthesis":
            return "merges the replies"
        case "plan":
            return "writes the plan"
        case "write_up":
            return "writes up the decision"
        case "conversation":
            return "answers you"
        case "find" | "merge" | "examine":
            return "reviews"
        case "ballot" | "exchange" | "review" | "reply" | "job" | "diff_review":
            return "replies"
        case _:
            assert_never(task)
