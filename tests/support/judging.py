"""Short ways to write facts and algorithms."""

from pathlib import Path

from roundtable_tui.config.algorithms.load import algorithm_from_document
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.consensus.facts import ABSTAIN, Concern, Exchange, Facts

SCENARIOS = Path(__file__).with_name("scenarios")
_VOTES = {"-": ABSTAIN, "?": None}


def make_facts(*rounds, **rest):
    """A round reads `security=AAB ux=- data=?`: a letter a seat, `-` abstains, `?` is silent."""
    cast = [dict(panel.split("=") for panel in each.split()) for each in rounds]
    return Facts(
        panels={p: tuple(f"{p}{i}" for i in range(len(votes))) for p, votes in cast[0].items()},
        options={option: f"Option {option}" for option in "ABC"},
        rounds=[
            {
                f"{panel}{i}": _VOTES.get(vote, vote)
                for panel, votes in each.items()
                for i, vote in enumerate(votes)
                if vote != "?"
            }
            for each in cast
        ],
        **rest,
    )


def make_concern(panel, severity="medium", exchanges="", option="A", **rest):
    """Exchanges read `objection compromise+`: `+` accepted, `-` refused, `?` never answered."""
    return Concern(
        id=f"{panel}-{option}",
        panel=panel,
        option=option,
        severity=severity,
        exchanges=[
            Exchange(
                response=word.rstrip("+-?"),
                text=f"the {word.rstrip('+-?')}",
                accepted={"+": True, "-": False}.get(word[-1]),
                review_unanswered=word[-1] == "?",
            )
            for word in exchanges.split()
        ],
        **rest,
    )


def parse_algorithm(text):
    """The algorithm in a file `mine.yaml` with this text."""
    return algorithm_from_document(parse_document(text, "mine.yaml"), Path())


def summarize_verdict(verdict):
    """`decided A high`, `open revote`, `halted A`."""
    confidence = verdict.confidence if verdict.outcome == "decided" else None
    return " ".join(filter(None, [verdict.outcome, verdict.next, verdict.option, confidence]))
