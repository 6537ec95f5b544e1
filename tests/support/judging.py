"""Shorthand for the judge's inputs and results."""

from pathlib import Path

from roundtable_tui.config.algorithms.load import algorithm_from_document
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.consensus.facts import ABSTAIN, Concern, Exchange, Facts

SCENARIOS = Path(__file__).with_name("scenarios")


def make_facts(*rounds, **fields):
    """Build facts from rounds such as `security=AAB ux=- data=?`.

    Each character is one seat's vote: `-` abstains, and `?` does not vote. Seats are named
    `security0`, `security1` and so on.
    """
    parsed = [dict(panel.split("=") for panel in text.split()) for text in rounds]
    return Facts(
        panels={panel: _seat_names(panel, votes) for panel, votes in parsed[0].items()},
        options={option: f"Option {option}" for option in "ABC"},
        rounds=[_make_ballots(votes_by_panel) for votes_by_panel in parsed],
        **fields,
    )


def _seat_names(panel, votes):
    return tuple(f"{panel}{index}" for index in range(len(votes)))


def _make_ballots(votes_by_panel):
    ballots = {}
    for panel, votes in votes_by_panel.items():
        for seat, vote in zip(_seat_names(panel, votes), votes, strict=True):
            if vote != "?":
                ballots[seat] = ABSTAIN if vote == "-" else vote
    return ballots


def make_concern(panel, severity="medium", exchanges="", option="A", **fields):
    """Build a concern with exchanges such as `objection compromise+`.

    A suffix gives the review: `+` accepted, `-` refused, `?` asked for but never given.
    """
    return Concern(
        id=f"{panel}-{option}",
        panel=panel,
        option=option,
        severity=severity,
        exchanges=[_make_exchange(word) for word in exchanges.split()],
        **fields,
    )


def _make_exchange(word):
    response = word.rstrip("+-?")
    review = word.removeprefix(response)
    return Exchange(
        response=response,
        text=f"the {response}",
        accepted={"+": True, "-": False}.get(review),
        review_unanswered=review == "?",
    )


def parse_algorithm(text):
    """Load an algorithm as if from a file `mine.yaml` with this text."""
    return algorithm_from_document(parse_document(text, "mine.yaml"), Path())


def summarize_verdict(verdict):
    """Summarize a verdict as `decided A high`, `open revote` or `halted A`."""
    parts = [verdict.outcome, verdict.next, verdict.option]
    if verdict.outcome == "decided":
        parts.append(verdict.confidence)
    return " ".join(part for part in parts if part)
