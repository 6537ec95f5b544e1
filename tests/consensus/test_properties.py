"""Properties that hold for any topic, under the built-in algorithms."""

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from roundtable_tui.config.algorithms.load import built_in_files, load_algorithm
from roundtable_tui.consensus.facts import SEVERITIES, Constraint, Exchange, Policy
from roundtable_tui.consensus.judge import judge
from tests.support.judging import make_concern, make_facts

PANELS = ["security", "compliance", "product", "data", "ux"]
ALGORITHMS = list(built_in_files())
load_cached = cache(load_algorithm)
algorithm_names = st.sampled_from(ALGORITHMS)
more_examples = settings(max_examples=100)
any_concern = st.builds(
    make_concern,
    panel=st.sampled_from(PANELS),
    severity=st.sampled_from(SEVERITIES),
    exchanges=st.sampled_from(
        ["", "objection", "mitigation", "mitigation+", "mitigation-", "objection compromise-"]
    ),
    option=st.sampled_from("AAB"),
    violates=st.sampled_from([None, None, "rule", "limit"]),
)


def ballots(sizes):
    """Generate one round, in `make_facts` shorthand, for panels of these sizes."""
    # Weighted towards A, so that most draws have a winner for the concerns to apply to.
    seats = [st.lists(st.sampled_from("AAAABC-?"), min_size=n, max_size=n) for n in sizes]
    return st.tuples(*seats).map(
        lambda cast: " ".join(f"{p}={''.join(v)}" for p, v in zip(PANELS, cast, strict=True))
    )


@st.composite
def topics(draw, max_rounds=3):
    sizes = [draw(st.integers(1, 3)) for _ in PANELS]
    return make_facts(
        *draw(st.lists(ballots(sizes), min_size=1, max_size=max_rounds)),
        concerns=draw(st.lists(any_concern, max_size=3, unique_by=lambda each: each.id)),
        policies=[Policy(id="rule", rule="Keep it.")],
        constraints=[Constraint(name="limit")],
    )


@more_examples
@given(topics(), st.randoms(use_true_random=False))
def test_order_never_changes_a_verdict(topic, random):
    def shuffle(items):
        return random.sample(list(items), len(items))

    other = topic.model_copy(
        update={
            "panels": {p: tuple(shuffle(seats)) for p, seats in shuffle(topic.panels.items())},
            "rounds": tuple(dict(shuffle(each.items())) for each in topic.rounds),
            "concerns": tuple(shuffle(topic.concerns)),
        }
    )
    for name in ALGORITHMS:
        first, second = (judge(load_cached(name), each) for each in (topic, other))
        unordered = {"outcome", "next", "option", "confidence", "panels", "tally", "dissent"}
        assert first.model_dump(include=unordered) == second.model_dump(include=unordered)
        assert set(first.findings) == set(second.findings)


@more_examples
@given(topics(), st.sampled_from(["", "objection", "mitigation", "mitigation-", "mitigation?"]))
def test_an_open_veto_is_never_decided(topic, exchanges):
    def outcomes(names, *, vetoed):
        raised = [make_concern("security", "medium", exchanges, o, vetoed=vetoed) for o in "ABC"]
        vetoing = topic.model_copy(update={"concerns": (*topic.concerns, *raised)})
        return {judge(load_cached(name), vetoing).outcome for name in names}

    assert "decided" not in outcomes(
        ["security_first_veto", "healthcare_compliance_first"], vetoed=False
    )
    assert "decided" not in outcomes(ALGORITHMS, vetoed=True)


def take_next_step(topic, verdict, data):
    """Return the facts after the verdict's next step, with random answers from the seats."""
    if verdict.next in ("revote", "moderate"):
        cast = data.draw(ballots([len(seats) for seats in topic.panels.values()]))
        return topic.model_copy(update={"rounds": (*topic.rounds, *make_facts(cast).rounds)})
    waiting = {f.concern for f in verdict.findings if f.standing == verdict.next}
    assert waiting

    concerns = []
    for concern in topic.concerns:
        if concern.id in waiting:
            exchanges = draw_exchanges(concern.exchanges, verdict.next, data)
            concern = concern.model_copy(update={"exchanges": exchanges})
        concerns.append(concern)
    return topic.model_copy(update={"concerns": tuple(concerns)})


def draw_exchanges(exchanges, step, data):
    """Add a random answer to the exchanges, or a random review to the last of them."""
    if step == "mitigate":
        offer = "compromise" if exchanges else "mitigation"
        response = data.draw(st.sampled_from([offer, "objection"]))
        return (*exchanges, Exchange(response=response))
    accepted = data.draw(st.sampled_from([False, True, None]))
    review = {"accepted": accepted, "review_unanswered": accepted is None}
    return (*exchanges[:-1], exchanges[-1].model_copy(update=review))


@more_examples
@given(algorithm_names, topics(max_rounds=1), st.data())
def test_every_topic_reaches_a_decision_or_the_user_in_bounded_steps(name, topic, data):
    # Three rounds, and two exchanges with their reviews for each concern.
    for _ in range(3 + 4 * len(topic.concerns)):
        verdict = judge(load_cached(name), topic)
        if verdict.outcome != "open":
            break
        topic = take_next_step(topic, verdict, data)
    assert verdict.outcome != "open"
    assert len(topic.rounds) <= 3
