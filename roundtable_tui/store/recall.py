"""Which earlier decisions bear on a new question."""

import re
from collections.abc import Iterable

from roundtable_tui.session.events import Recollection
from roundtable_tui.session.state import Topic
from roundtable_tui.store.listing import headline
from roundtable_tui.store.search_index import UNSPACED

# How many of a project's latest decisions are looked at.
REACH = 2000
_MOST = 3
_MOST_CONDITIONS = 5
_READ = 2000

# It is slow to compile, so that waits until it is used.
_WORD = f"([{UNSPACED}]+)|([^\\W_{UNSPACED}]{{2,}})"
# Grammar, and the words that any design question is asked in.
_STOP_TEXT = """
    about add after again against all also am an and any app application approach are as at bad be
    because been before being best better between both build but by can cannot change choice choose
    code could current currently decide decision did do does doing don done each either else for
    from get go going good had handle has have help here how idea if in instead into is isn it its
    just keep let like ll make many may me might more most much must my need new next no not now of
    off on one only option or other our ours out over own pick please prefer project put question
    re really recommend right same service shall should so some start still such switch system take
    team than that the their them then there these they thing think this those through to too two
    under up us use used using ve versus very vs want was way we were what when where whether which
    while who why will with without work worth would yes you your
    我们 应该 什么 哪个 哪种 如何 怎么 是否 使用 还是 可以 需要 选择
"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())
# Unspaced stop words, particles and hiragana, which is mostly grammar, divide a run into words.
_UNSPACED_STOPS = re.compile(
    "|".join(sorted(word for word in _STOP_WORDS if not word.isascii())) + "|[的了吗呢用ぁ-ゖ]"
)


def _terms(text: str) -> set[str]:
    terms = set()
    for run, word in re.findall(_WORD, _UNSPACED_STOPS.sub(" ", text[:_READ].casefold())):
        terms |= {run[i : i + 2] for i in range(len(run) - 1)}
        if word and _STOP_WORDS.isdisjoint((word, word.removesuffix("s"))):
            terms.add(re.sub(r"(?<=...)(ies|ing|ed|es|e|y|(?<!s)s)$", "", word))
    return terms


def remember(id: str, topic: Topic) -> tuple[str, str] | None:
    """A decided topic's terms and its recollection, as they are stored."""
    if not (topic.decision and topic.verdict):
        return None
    conditions = topic.verdict.conditions[:_MOST_CONDITIONS]
    recollection = Recollection(
        session=id,
        question=headline(topic.question),
        answer=headline(topic.decision.title),
        conditions=tuple(headline(condition.text) for condition in conditions),
    )
    terms = _terms(f"{recollection.answer} {topic.question[:_READ]}")
    return " ".join(sorted(terms)), recollection.model_dump_json()


def bearing_on(question: str, decisions: Iterable[tuple[str, str]]) -> tuple[Recollection, ...]:
    """The closest of these stored decisions, which come newest first."""
    asked = _terms(question)
    scored = []
    for terms, stored in decisions:
        known = terms.split()
        shared = len(asked.intersection(known))
        # One shared term is enough among three, two among twelve, three among twenty-seven.
        if shared and 3 * shared**2 >= min(len(asked), len(known)):
            scored.append((shared, stored))
    recalled: dict[str, Recollection] = {}
    for _, stored in sorted(scored, key=lambda each: -each[0]):
        recollection = Recollection.model_validate_json(stored)
        # A fork repeats its parent's questions, and a question can be asked again.
        recalled.setdefault(recollection.question.casefold(), recollection)
        if len(recalled) == _MOST:
            break
    return tuple(recalled.values())
