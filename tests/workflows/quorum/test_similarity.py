import pytest

from roundtable_tui.workflows.quorum.similarity import (
    are_contradictory,
    first_sentence,
    group_seats,
    normalize_reply,
    text_similarity,
)

TAIL = " for the orders service, as it handles our load well and the whole team knows it"
DENIALS = [
    ("Use Redis", "Do not use Redis"),
    ("Use Redis", "Don't use Redis"),
    ("Use Redis", "Don’t use Redis"),
    ("Use Redis", "dont use Redis"),
    ("Use Redis", "Never use Redis"),
    ("Use Redis", "Avoid Redis"),
    ("Use Redis", "Stop using Redis"),
    ("Use Redis", "**Do NOT** use Redis"),
    ("You can use Redis", "You can't use Redis"),
    ("You can use Redis", "You cannot use Redis"),
    ("It will scale", "It won't scale"),
    ("It is safe", "It is unsafe"),
    ("It is safe", "It isn't safe"),
    ("Enable caching", "Disable caching"),
    ("Allow it", "Deny it"),
    ("Migrate before the release", "Migrate after the release"),
    ("Yes", "No"),
    ("Approve the migration", "Deny the migration"),
    ("Guard it with if (ok)", "Guard it with if (!ok)"),
    ("Nimm Redis", "Nimm Redis nicht"),
]


def score(one, other):
    return text_similarity(normalize_reply(one), normalize_reply(other))


@pytest.mark.parametrize(
    "reply",
    [
        "  USE   redis. ",
        "**Use Redis**!",
        "# Use `Redis`",
        "- Use Redis",
        '"Use Redis."',
        "```text\nUse Redis\n```",
        "<think>Or not?</think>Use Redis",
    ],
)
def test_normalising_drops_only_the_dress(reply):
    assert normalize_reply(reply) == "use redis"


@pytest.mark.parametrize(
    ("one", "other"), [("C", "C++"), ("5", "-5"), ("1.5", "15"), ("a*b", "ab")]
)
def test_normalising_keeps_what_carries_meaning(one, other):
    assert normalize_reply(one) != normalize_reply(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *DENIALS,
        ("Use 3 replicas", "Use 5 replicas"),
        ("Use three replicas", "Use five replicas"),
        ("Use Redis, not Kafka,", "Use Kafka, not Redis,"),
        ("Check that a < b", "Check that a > b"),
    ],
)
def test_a_negation_or_a_number_never_agrees_at_any_threshold(one, other):
    assert score(one + TAIL, other + TAIL) < 0
    assert score(other, one) < 0


@pytest.mark.parametrize(("one", "other"), DENIALS)
def test_a_plain_denial_is_a_contradiction_whatever_follows(one, other):
    assert are_contradictory(normalize_reply(one), normalize_reply(other))
    assert are_contradictory(
        normalize_reply(f"{other}. It is slow."), normalize_reply(f"{one}. We know it well.")
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Do not use Redis", "Never use Redis"),
        ("Do not use Redis", "Avoid Redis"),
        ("No, it is not safe", "It is not safe"),
        ("It is not safe", "It is unsafe"),
        ("Yes, use Redis", "Use Redis"),
        ("Use Redis", "Use Redis, and not Kafka"),
    ],
)
def test_other_words_for_the_same_are_left_to_the_judge(one, other):
    assert not are_contradictory(normalize_reply(one), normalize_reply(other))


def test_near_wording_scores_high_and_other_answers_low():
    assert score("Use Redis" + TAIL, "Just use Redis" + TAIL) > 0.9
    assert score("Use Redis", "Keep it in PostgreSQL") < 0.3
    assert score("x + y", "x - y") < 0.8
    assert score("✅ Ship", "❌ Ship") < 0.8


def test_likeness_does_not_chain():
    near = {frozenset("ab"), frozenset("bc")}
    assert group_seats("abc", lambda x, y: frozenset((x, y)) in near) == [["a", "b"], ["c"]]


def test_the_conclusion_is_the_first_sentence():
    assert first_sentence("## Use Node 20.1 now. It is fast.\nMore.") == "Use Node 20.1 now."


@pytest.mark.parametrize(("one", "other"), [(".5", "5"), ("fifteen", "sixty")])
def test_a_number_differs_however_it_is_written(one, other):
    assert score(f"Wait {one} seconds{TAIL}", f"Wait {other} seconds{TAIL}") < 0
