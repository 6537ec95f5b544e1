"""From signals to each panel's position, and from positions to a winner."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from roundtable_tui.consensus.algorithm import Algorithm, WithinPanel, find_name
from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.consensus.threshold import Vote, describe_threshold, leaders, reaches, support
from roundtable_tui.consensus.verdict import Confidence, Position

Signals = Mapping[str, str]


@dataclass(frozen=True)
class Count:
    """The count after one round."""

    # The counted seats' votes and the position, by panel.
    seats: dict[str, list[Vote]]
    positions: dict[str, Position]
    # The counted panels' votes.
    votes: list[Vote]
    winner: str | None
    # The lead panel, unless there is none or it abstains.
    lead: str | None

    def has_majority(self) -> bool:
        """Whether most of the weight is behind the winner or, without one, behind any option."""
        options = [self.winner] if self.winner else support(self.votes)
        return any(reaches("majority", option, self.votes) for option in options)

    def is_unanimous(self) -> bool:
        held = {option for option, _ in self.votes}
        return len(held) == 1 and None not in held

    def confidence(self, everyone_answered: bool, carried: bool) -> Confidence:
        if self.winner is None:
            return "low"
        if self.lead and not (self.positions[self.lead].option and self.has_majority()):
            return "low"
        if sum(map(len, self.seats.values())) == 1:
            return "single"
        if len(self.positions) == 1:
            (only,) = self.positions.values()
            return "medium" if carried and only.confidence == "high" else only.confidence
        return "high" if self.is_unanimous() and everyone_answered else "medium"


def count(algorithm: Algorithm, panels: Mapping[str, tuple[str, ...]], signals: Signals) -> Count:
    rule = algorithm.within_panel
    seats = {panel: _counted(rule, names, signals) for panel, names in panels.items()}
    positions = {
        panel: _position(rule, seats[panel], [signals.get(seat) for seat in names])
        for panel, names in panels.items()
    }
    # Split and absent panels stay in the count.
    votes: list[Vote] = [
        (position.option, Fraction(str(algorithm.weight(panel))))
        for panel, position in positions.items()
        if position.state != "abstains"
    ]
    lead = find_name(algorithm.project_level.lead, panels)
    if lead is None or positions[lead].state == "abstains":
        lead, best = None, leaders(algorithm.project_level.threshold, votes)
    elif held := positions[lead].option:
        best = [held]
    else:
        favoured = leaders("any", seats[lead])
        best = leaders("any", [vote for vote in votes if vote[0] in favoured])
    return Count(seats, positions, votes, best[0] if len(best) == 1 else None, lead)


def _counted(rule: WithinPanel, seats: tuple[str, ...], signals: Signals) -> list[Vote]:
    # Absent seats stay in the count: a failure must never make agreement easier.
    cast = (signals.get(seat) for seat in seats)
    return [
        (None if vote == ABSTAIN else vote, 1)
        for vote in cast
        if vote != ABSTAIN or rule.abstainers == "stay"
    ]


def _position(rule: WithinPanel, votes: list[Vote], cast: list[str | None]) -> Position:
    if all(vote is None for vote in cast):
        return Position(option=None, confidence="low", state="absent")
    if all(vote == ABSTAIN for vote in cast):
        return Position(option=None, confidence="low", state="abstains")
    confidence: Confidence = "medium"
    best = leaders(rule.threshold, votes)
    if not best and rule.plurality:
        best, confidence = leaders("any", votes), "low"
    elif len(votes) == 1:
        confidence = "single"
    elif len(set(votes)) == 1:
        confidence = "high"
    if rule.ties == "first_seat":
        best = [vote for vote in cast if vote is not None and vote in best][:1]
    if len(best) != 1:
        return Position(option=None, confidence="low", state="split")
    return Position(option=best[0], confidence=confidence, state="holds")


def explain_panels(result: Count) -> list[str]:
    """A line for each panel."""
    lines = []
    for panel, position in result.positions.items():
        votes = result.seats[panel]
        behind = support(votes)
        if position.option:
            how = " as its plurality" if position.confidence == "low" else ""
            seats = f"{behind[position.option]} of {len(votes)} seats"
            detail = seats if len(votes) > 1 else "its one counted seat"
            lines.append(f"{panel} holds {position.option}{how} ({detail})")
        elif position.state == "split":
            parts = [f"{number} for {option}" for option, number in behind.items()]
            if silent := len(votes) - sum(behind.values()):
                parts.append(f"{silent} with no vote")
            lines.append(f"{panel} is split ({', '.join(parts)})")
        elif position.state == "absent":
            lines.append(f"{panel} is absent, and stays in the count")
        else:
            lines.append(f"{panel} abstains, and leaves the count")
    return lines


def explain_winner(algorithm: Algorithm, result: Count) -> str:
    """Why there is, or is not, a winner."""
    winner, lead = result.winner, result.lead
    if not result.votes:
        return "Every seat abstains"
    if lead and result.positions[lead].option:
        return f"{lead} leads and holds {winner}; {_backing(result, winner)}"
    if lead and result.positions[lead].state == "absent":
        return f"{lead} leads and is absent, so there is no winner"
    if lead:
        chosen = f"choose {winner}" if winner else "cannot choose"
        return f"{lead} leads but is split; among its best-supported options the others {chosen}"
    if len(result.positions) == 1:
        (votes,) = result.seats.values()
        if winner:
            return f"{support(votes)[winner]} of {len(votes)} counted seats vote for {winner}"
        if not result.votes[0][0]:
            needed = describe_threshold(algorithm.within_panel.threshold)
            return f"No single option has {needed} of the seats"
    if winner:
        return _backing(result, winner)
    held = ", ".join(f"{o} {float(weight):g}" for o, weight in support(result.votes).items())
    total = float(sum(weight for _, weight in result.votes))
    tally = f" ({held}, out of {total:g})" if held else ""
    return f"No single option has {describe_threshold(algorithm.project_level.threshold)} of the panels{tally}"


def _backing(result: Count, option: str | None) -> str:
    weights = [weight for vote, weight in result.votes if vote == option]
    verb = "holds" if len(weights) == 1 else "hold"
    line = f"{len(weights)} of {len(result.votes)} panels {verb} {option}"
    if all(weight == 1 for _, weight in result.votes):
        return line
    total = sum(weight for _, weight in result.votes)
    return f"{line}, with a weight of {float(sum(weights)):g} out of {float(total):g}"
