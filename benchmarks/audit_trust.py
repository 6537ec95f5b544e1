"""Assert that nothing unheard, misread or unseen counted as agreement in a run of the soak.

Each check compares the session with what the server really got and sent.
"""

from benchmarks.audit import decided_parts
from benchmarks.faults import FILE_END, FILE_START
from roundtable_tui.consensus.judge import judge
from roundtable_tui.session.events import AttemptLost, ExchangeLapsed, TurnFinished, TurnStarted
from tests.support.table import task_of


def audit_silence(session):
    """Check that each decision would have the same winner, or none, without any one seat."""
    for topic in decided_parts(session):
        facts = session.facts(topic)
        for seat in facts.all_seats():
            rounds = [{s: vote for s, vote in each.items() if s != seat} for each in facts.rounds]
            silenced = facts.model_copy(update={"rounds": tuple(rounds)})
            winner = judge(session.algorithm_of(topic), silenced).option
            assert winner in (topic.decision.id, None), "silence would change the winner"


def audit_required_seat(session, seat, sent_ballots):
    """Check each decision against the only seat of a required panel."""
    for topic in decided_parts(session):
        ballots = [round.ballots[seat] for round in topic.live_rounds if seat in round.ballots]
        prompts = [sent_ballots[ballot.reasoning].prompt for ballot in ballots]
        assert any(topic.decision.title in prompt for prompt in prompts), "a panel was not heard"
        for concern in topic.concerns.values():
            if concern.option != topic.decision.id or (concern.appeal and concern.appeal.accepted):
                continue
            assert not concern.vetoed, "a veto was lost"
            assert (concern.seat, concern.severity) != (seat, "ungraded"), "a concern was not read"


def audit_repairs(session, sent_ballots):
    """Check that no topic was decided before each of its unclear concerns had a repair call."""
    unclear_ids = [id for id, ballot in sent_ballots.items() if ballot.has_unclear_concern]
    unclear_turns, unreadable_turns, repaired_turns = set(), set(), set()
    for event in session.log:
        is_unreadable = isinstance(event, AttemptLost) and event.cause == "unreadable"
        if is_unreadable:
            unreadable_turns.add(event.turn)
        if is_unreadable or isinstance(event, TurnFinished):
            if any(f'"{id}"' in event.text for id in unclear_ids):
                unclear_turns.add(event.turn)
        elif isinstance(event, TurnStarted) and event.turn in unreadable_turns:
            repaired_turns.add(event.turn)
    decided = {topic.number for topic in decided_parts(session)}
    for turn in unclear_turns - repaired_turns:
        assert turn.topic not in decided, "an unclear concern got no repair"


def audit_exchanges(session, sent_answers):
    """Check that each answer to a concern is one that a seat gave, and not an outage."""
    assert not any(isinstance(event, ExchangeLapsed) for event in session.log), "an exchange lapsed"
    for topic in session.topics:
        for concern in topic.all_concerns.values():
            for exchange in concern.exchanges:
                assert exchange.text in sent_answers, "an answer is forged"
                # A mitigation after the first exchange may be recorded as a compromise.
                is_offer = sent_answers[exchange.text] == "mitigation"
                assert exchange.is_offer == is_offer, "an answer changed"


def audit_unseen(session, attachment, calls):
    """Check that the attachment is in `unseen` if it is empty, or if any call got only part.

    A question to one seat has an `unseen` of its own. Return whether any call got only part.
    """
    cut_calls = [c for c in calls if FILE_START in c.prompt and FILE_END not in c.prompt]
    is_whole = any(FILE_END in call.prompt for call in calls)
    questions = [question for topic in session.topics for question in topic.conversation]
    if not is_whole or any(task_of(call) != "conversation" for call in cut_calls):
        assert attachment in _unseen_paths(session.topics), "a cut attachment is not in unseen"
    # A file that is cut as it is attached is cut for everyone, so only the topic lists it.
    if is_whole and any(task_of(call) == "conversation" for call in cut_calls):
        assert attachment in _unseen_paths(questions), "a seat's answer hides a cut attachment"
    return bool(cut_calls)


def _unseen_paths(topics_or_questions):
    return {item.path for each in topics_or_questions for item in each.unseen}
