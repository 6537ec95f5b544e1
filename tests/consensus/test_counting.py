import pytest

from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.consensus.algorithm import Algorithm, WithinPanel
from roundtable_tui.consensus.judge import judge
from tests.support.judging import make_facts, parse_algorithm, summarize_verdict

PLAIN = Algorithm(name="plain")


@pytest.mark.parametrize(
    ("votes", "option", "confidence", "state"),
    [
        ("AA", "A", "high", "holds"),
        ("AA-", "A", "high", "holds"),
        ("AAB", "A", "medium", "holds"),
        ("AA?", "A", "medium", "holds"),
        ("A", "A", "single", "holds"),
        ("A--", "A", "single", "holds"),
        ("AB", None, "low", "split"),
        ("A?", None, "low", "split"),
        ("-?", None, "low", "split"),
        ("??", None, "low", "absent"),
        ("--", None, "low", "abstains"),
    ],
)
def test_a_panels_position_follows_from_its_seats_votes(votes, option, confidence, state):
    position = judge(PLAIN, make_facts(f"p={votes}")).panels["p"]
    assert (position.option, position.confidence, position.state) == (option, confidence, state)


@pytest.mark.parametrize(
    ("threshold", "votes", "option"),
    [
        ("majority", "AABB", None),
        ("unanimous", "AA-", "A"),
        ("unanimous", "AA?", None),
        ("all_but_one", "AAAB", "A"),
        ("all_but_one", "AAABB", None),
        ("all_but_one", "AB", None),
        ("any", "A???", "A"),
        ("any", "ABBC", "B"),
        ("any", "AB", None),
        ("2", "AABBB", "B"),
        ("2", "AABB", None),
        ("3", "AA", None),
        ("80%", "AAAAB", "A"),
        ("80%", "AAAB", None),
        ("2/3", "AAB", "A"),
        ("67%", "AAB", None),
        ("50%", "AABC", "A"),
        ("50%", "AABB", None),
    ],
)
def test_a_threshold_means_the_same_for_seats_and_for_panels(threshold, votes, option):
    seats = parse_algorithm(f"within_panel: {{threshold: {threshold}}}")
    panels = parse_algorithm(f"project_level: {{threshold: {threshold}}}")
    one_seat_each = " ".join(f"p{i}={vote}" for i, vote in enumerate(votes))
    assert judge(seats, make_facts(f"p={votes}")).option == option
    assert judge(panels, make_facts(one_seat_each)).option == option


@pytest.mark.parametrize(
    ("rounds", "expected"),
    [
        (["a=A b=A c=-"], "decided A high"),
        (["a=AAB b=A"], "decided A high"),
        (["a=AA? b=A"], "decided A medium"),
        (["a=A b=A c=AB"], "decided A medium"),
        (["a=A b=? c=AB"], "open revote"),
        (["a=A b=A", "a=A b=?"], "decided A medium"),
        (["a=A b=B", "a=? b=A"], "decided A medium"),
        (["a=A b=-"], "decided A single"),
        (["a=AA"], "decided A high"),
        (["a=AAB"], "decided A medium"),
        (["a=AA", "a=A?"], "decided A medium"),
        (["a=A", "a=?"], "decided A single"),
        (["a=- b=--"], "escalated"),
        (["a=- b=?"], "open revote"),
    ],
)
def test_the_winner_and_its_confidence(rounds, expected):
    assert summarize_verdict(judge(PLAIN, make_facts(*rounds))) == expected


@pytest.mark.parametrize(
    ("ballots", "expected"),
    [
        ("product=A security=A ux=B", "decided A medium"),
        ("Product=A security=B ux=B", "decided A low"),
        ("product=AB security=B ux=B", "decided B low"),
        ("product=AB security=C ux=C data=A", "decided A low"),
        ("product=AABC security=B ux=B data=A", "decided A low"),
        ("product=AB security=A ux=B", "open revote"),
        ("product=AB security=C ux=C", "open revote"),
        ("product=- security=B ux=B", "decided B high"),
        ("product=? security=B ux=B", "escalated"),
    ],
)
def test_a_lead_panel_picks_the_winner_unless_it_abstains(ballots, expected):
    assert (
        summarize_verdict(judge(load_algorithm("product_centric_fast"), make_facts(ballots)))
        == expected
    )


def test_a_plurality_is_held_at_low_confidence_and_a_tie_has_no_winner():
    algorithm = parse_algorithm("within_panel: {plurality: true}")
    assert summarize_verdict(judge(algorithm, make_facts("p=AABC"))) == "decided A low"
    assert summarize_verdict(judge(algorithm, make_facts("p=AABB"))) == "open revote"


@pytest.mark.parametrize(
    ("name", "ballots", "winner"),
    [
        ("agile_risk_acceptance", "security=A?? data=A?? product=A??", None),
        ("agile_risk_acceptance", "security=AAB? data=AAB? product=AAB?", None),
        ("agile_risk_acceptance", "security=AAABC? data=AAABC? product=B", "A"),
        ("product_centric_fast", "product=A? security=A ux=A", None),
        ("product_centric_fast", "product=AB? security=A ux=A", None),
        ("product_centric_fast", "product=AB security=A ux=?", None),
        ("product_centric_fast", "product=AB security=A data=A ux=?", "A"),
        ("product_centric_fast", "product=AA? security=B ux=?", "A"),
    ],
)
def test_a_narrow_win_must_survive_the_absent_seats(name, ballots, winner):
    assert judge(load_algorithm(name), make_facts(ballots)).option == winner


@pytest.mark.parametrize(
    ("ballots", "words"),
    [
        ("a=A b=- c=- d=- e=-", "1 of 5 panels holds A; 4 abstain"),
        ("a=A b=A c=--", "2 of 3 panels hold A; 1 abstains"),
        ("a=AA--", "2 of 2 counted seats vote for A; 2 abstain"),
        ("a=A b=A", "2 of 2 panels hold A"),
    ],
)
def test_the_reason_says_how_many_abstained(ballots, words):
    assert judge(PLAIN, make_facts(ballots)).reason == f"A is decided: {words}"


def test_weights_add_up_exactly():
    algorithm = parse_algorithm("weight_panel: {a: 0.1, b: 0.2, C: 0.3}")
    verdict = judge(algorithm, make_facts("a=A b=A c=B"))
    assert (verdict.option, verdict.tally, verdict.weight) == (None, {"A": 0.3, "B": 0.3}, 0.6)


def test_abstainers_can_stay_in_the_count():
    algorithm = Algorithm(name="t", within_panel=WithinPanel(threshold="80%", abstainers="stay"))
    assert judge(algorithm, make_facts("team=AAA--")).option is None
    assert judge(algorithm, make_facts("team=AAAA-")).option == "A"


def test_a_tie_can_go_to_the_seat_named_first():
    first = Algorithm(name="q", within_panel=WithinPanel(threshold="any", ties="first_seat"))
    assert judge(first, make_facts("q=?BA")).option == "B"
    assert judge(first, make_facts("q=CBAAB")).option == "B"


def test_absence_carried_signals_and_dissent_are_recorded():
    verdict = judge(PLAIN, make_facts("a=AAB b=A? c=A d=-", "a=A?? b=A? c=A d=-"))
    assert (verdict.absent, verdict.carried) == (("b1",), ("a1", "a2"))
    assert verdict.dissent == {"a2": "B"}
