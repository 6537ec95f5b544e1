import pytest

from roundtable_tui.workflows.quorum.similarity import (
    are_contradictory,
    first_sentence,
    group_seats,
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


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *DENIALS,
        ("Use 3 replicas", "Use 5 replicas"),
        ("Use three replicas", "Use five replicas"),
        ("Use Redis, not Kafka,", "Use Kafka, not Redis,"),
        ("Check that a < b", "Check that a > b"),
        ("Run git branch -d old", "Run git branch -D old"),
        ("Run `echo a`", "Run `echo A`"),
        ("Allow 5 mb", "Allow 5 MB"),
        ("Index userId", "Index userid"),
        ("Delete ./build", "Delete /build"),
        ("if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ],
)
def test_a_negation_a_number_or_other_code_never_agrees_at_any_threshold(one, other):
    assert text_similarity(one + TAIL, other + TAIL) < 0
    assert text_similarity(other, one) < 0


@pytest.mark.parametrize(("one", "other"), DENIALS)
def test_a_plain_denial_is_a_contradiction_whatever_follows(one, other):
    assert are_contradictory(one, other)
    assert are_contradictory(f"{other}. It is slow.", f"{one}. We know it well.")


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
    assert not are_contradictory(one, other)


def test_near_wording_scores_high_and_other_answers_low():
    assert text_similarity("Use Redis" + TAIL, "Just use Redis" + TAIL) > 0.9
    assert text_similarity("Use Redis", "Keep it in PostgreSQL") < 0.3
    assert text_similarity("x + y", "x - y") < 0.8
    assert text_similarity("✅ Ship", "❌ Ship") < 0.8


def test_likeness_does_not_chain():
    near = {frozenset("ab"), frozenset("bc")}
    assert group_seats("abc", lambda x, y: frozenset((x, y)) in near) == [["a", "b"], ["c"]]


def test_the_conclusion_is_the_first_sentence():
    assert first_sentence("## Use Node 20.1 now. It is fast.\nMore.") == "Use Node 20.1 now."


@pytest.mark.parametrize(("one", "other"), [(".5", "5"), ("fifteen", "sixty")])
def test_a_number_differs_however_it_is_written(one, other):
    assert text_similarity(f"Wait {one} seconds{TAIL}", f"Wait {other} seconds{TAIL}") < 0
