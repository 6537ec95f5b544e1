"""A topic's count, round by round, as it was recorded."""

from typing import NamedTuple

from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.session.state import Topic

_WITHOUT_BALLOT = {None: "not asked", "failed": "failed", "finished": "replied"}


class Mark(NamedTuple):
    """One seat in one round. A seat that was silent keeps the vote that it had, as carried."""

    vote: str | None
    # "changed", "carried", "failed", "failed, carried", "silent", "not asked" or "replied".
    remark: str = ""


class Tally(NamedTuple):
    round: int
    # None where the round was never judged.
    verdict: Verdict | None
    marks: dict[str, Mark]


def tallies(topic: Topic) -> list[Tally]:
    turns = (turn for turn in topic.turns.values() if turn.id.task in ("ballot", "reply"))
    statuses = {(turn.id.round, turn.id.seat): turn.status for turn in turns}
    signals: dict[str, str] = {}
    counted = []
    for round in topic.rounds:
        earlier = signals
        signals = {} if round.clears_signals else dict(earlier)
        signals |= {seat: ballot.vote for seat, ballot in round.ballots.items()}
        marks = {}
        for seat in (seat.name for seat in round.table.seats):
            vote = signals.get(seat)
            if seat in round.ballots:
                remarks = ["changed"] * (earlier.get(seat, vote) != vote)
            else:
                why = _WITHOUT_BALLOT.get(statuses.get((round.number, seat)), "silent")
                remarks = [why] * (why == "failed" or not vote) + ["carried"] * bool(vote)
            marks[seat] = Mark(vote, ", ".join(remarks))
        counted.append(Tally(round.number, round.verdict, marks))
    return counted
