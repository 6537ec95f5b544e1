"""Sort a quorum's replies into groups that mean the same."""

from collections.abc import Mapping
from itertools import pairwise

from roundtable_tui.session.events import Group, RepliesGrouped
from roundtable_tui.session.parsed_replies import Likeness, ParsedReply, Proposal
from roundtable_tui.session.table import QuorumRules
from roundtable_tui.text import one_line
from roundtable_tui.workflows.quorum import similarity

# Each seat's reply by its name, in seating order.
Replies = Mapping[str, str]
# The names of the seats in each group.
Groups = list[list[str]]

_MAX_TITLE_CHARS = 120


class Comparison:
    """Compares replies by the scorer's scores or, if the quorum has no scorer, by their text."""

    def __init__(self, replies: Replies, rules: QuorumRules) -> None:
        self._replies = replies
        self._rules = rules
        self._normalized = {
            seat: similarity.normalize_reply(reply) for seat, reply in replies.items()
        }
        self._likeness = Likeness(scores=())

    def distinct_replies(self) -> Replies:
        """Return each different reply once, under the first seat that gave it."""
        first_seats: dict[str, str] = {}
        for seat, text in self._normalized.items():
            first_seats.setdefault(text, seat)
        return {seat: self._replies[seat] for seat in first_seats.values()}

    def use_scores(self, reply: ParsedReply | None) -> None:
        if isinstance(reply, Likeness):
            self._likeness = reply

    def group_seats(self) -> Groups:
        return similarity.group_seats(list(self._replies), self._seats_agree)

    def to_event(self, groups: Groups) -> RepliesGrouped:
        """Record the groups. The first reply of each stands for it."""
        return RepliesGrouped(
            groups=tuple(
                Group(seats=tuple(seats), proposal=_as_proposal(self._replies[seats[0]]))
                for seats in groups
            ),
            differences=self._describe_differences(groups),
        )

    def _seats_agree(self, seat: str, other_seat: str) -> bool:
        text, other_text = self._normalized[seat], self._normalized[other_seat]
        if text == other_text:
            return True
        if self._rules.judge is None:
            return similarity.text_similarity(text, other_text) >= self._rules.similarity
        scores = [
            score
            for first, second, score in self._likeness.scores
            if {self._normalized[first], self._normalized[second]} == {text, other_text}
        ]
        # A scorer that failed, or left the pair out, has not said that they agree.
        if not scores or min(scores) < self._rules.similarity:
            return False
        return not similarity.are_contradictory(text, other_text)

    def _describe_differences(self, groups: Groups) -> tuple[str, ...]:
        if len(groups) == 1:
            return ()
        if self._likeness.differences:
            return self._likeness.differences
        differences = []
        for seat, other_seat in pairwise(seats[0] for seats in groups):
            words, other_words = similarity.first_difference(
                self._normalized[seat], self._normalized[other_seat]
            )
            differences.append(f'{seat} says "{words}" where {other_seat} says "{other_words}"')
        return tuple(differences)


def _as_proposal(reply: str) -> Proposal:
    """Title a long reply by its first sentence, where seats are told to put their conclusion."""
    title = one_line(reply)
    if len(title) > _MAX_TITLE_CHARS:
        title = one_line(similarity.first_sentence(reply), _MAX_TITLE_CHARS)
    return Proposal(title=title, description=reply)
