"""Reads a ballot's concerns. However one is written, it is never dropped or softened."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from roundtable_tui.consensus.algorithm import normalize_name
from roundtable_tui.consensus.facts import SEVERITIES, Severity
from roundtable_tui.replies.option_ids import option_named, plain, text_of
from roundtable_tui.session.parsed_replies import RaisedConcern

MAX_CONCERNS = 20

_DEEPEST = 6
_TEXT_KEYS = ("text", "description", "concern", "risk", "issue", "reason")
_SEVERITY_KEYS = ("severity", "level", "priority")
_NOTHING = {"", "none", "n/a", "na", "null", "no", "false", "no concerns", "nothing", "-"}
_SEVERITY_WORDS: dict[str, Severity] = {
    **dict.fromkeys(("high", "critical", "blocker", "blocking", "severe", "major"), "high"),
    **dict.fromkeys(("", "low", "minor", "note", "info", "none"), "low"),
}
# Such as "A: high - it leaks" or "[critical] it leaks".
_LABELLED = re.compile(
    r"(?:(?P<option>[a-z])\W{1,3})?\W?(?P<severity>high|medium|critical) ?[-–—:)\]](?!\w)", re.I
)


def read_concerns(
    value: object, vote: str, options: Mapping[str, str], rules: Sequence[str]
) -> tuple[RaisedConcern, ...]:
    """`rules` are the policies and constraints that a concern can violate."""
    stated = [_concerns(fields, vote, options, rules) for fields in _items(value, None, _DEEPEST)]
    gravest = sorted(
        filter(None, stated),
        key=lambda each: (each[0].violates is None, -SEVERITIES.index(each[0].severity)),
    )
    return tuple(concern for each in gravest[:MAX_CONCERNS] for concern in each)


def _items(value: object, option: object, depth: int) -> Iterator[dict[str, Any]]:
    """Each concern's fields, whether they are listed, keyed by option, or nested under one."""
    if isinstance(value, list) and depth:
        for item in value:
            yield from _items(item, option, depth - 1)
    elif not (isinstance(value, dict) and depth):
        label = _LABELLED.match(text_of(value))
        severity, named = (label["severity"], label["option"]) if label else ("", None)
        yield {"option": named or option, "text": value, "severity": severity}
    elif "concerns" in value:
        yield from _items(value["concerns"], value.get("option", option), depth - 1)
    elif value.keys() & {*_TEXT_KEYS, *_SEVERITY_KEYS, "option", "violates"}:
        yield {"option": option, **value}
    else:
        for key, item in value.items():
            yield from _items(item, key, depth - 1)


def _concerns(
    fields: Mapping[str, Any], vote: str, options: Mapping[str, str], rules: Sequence[str]
) -> list[RaisedConcern]:
    """One for each option that it is aimed at, and each rule that it breaks."""
    text, word = _first(fields, _TEXT_KEYS), plain(_first(fields, _SEVERITY_KEYS))
    if plain(text) in _NOTHING and "|" in word:
        return []  # Our own example, copied back.
    # An unknown word for the severity must not turn a risk into a note.
    severity = _SEVERITY_WORDS.get(word, "medium")
    broken = _violated(text_of(fields.get("violates")), rules)
    is_note = severity == "low" and not broken
    if is_note and plain(text) in _NOTHING:
        return []
    aimed = fields.get("option")
    named = {
        option_named(each, options) for each in (aimed if isinstance(aimed, list) else [aimed])
    }
    # A risk whose target cannot be told stands against every option, so no veto is missed.
    fallback = [vote] if is_note and vote in options else list(options)
    return [
        RaisedConcern(
            option=option,
            severity=severity,
            text=text or "No reason was given.",
            violates=rule,
            repeats=text_of(fields.get("repeats")) or None,
        )
        for option in [id for id in options if id in named] or fallback
        for rule in broken or [None]
    ]


def _first(fields: Mapping[str, Any], keys: Sequence[str]) -> str:
    return next(filter(None, (text_of(fields.get(key)) for key in keys)), "")


def _violated(said: str, rules: Sequence[str]) -> Sequence[str | None]:
    """Every rule that is named, as in "pii, and the hashing policy"; or else what was said."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\w+", normalize_name(text))) + " "

    if plain(said) in _NOTHING:
        return []
    heard = words(said)
    exact = [rule for rule in rules if words(rule) == heard]
    return exact or [rule for rule in rules if words(rule) in heard] or [said]
