"""The concerns in a ballot. They are read in any layout, so that none is dropped or softened."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from roundtable_tui.consensus.algorithm import normalize_name
from roundtable_tui.consensus.facts import GRADES, SEVERITIES, Severity
from roundtable_tui.replies.base import BlockModel
from roundtable_tui.replies.option_ids import find_option_id
from roundtable_tui.replies.shapes import Shape, one_of, string
from roundtable_tui.replies.values import Text, normalize_value, to_list, to_text
from roundtable_tui.session.parsed_replies import RaisedConcern

_MAX_CONCERNS = 20
_MAX_NESTING = 6
# The keys that models use for these two fields, in order of preference.
_SYNONYMS = {
    "text": ("text", "description", "concern", "risk", "issue", "reason"),
    "severity": ("severity", "level", "priority"),
}
_CONCERN_KEYS = {"option", "violates", *_SYNONYMS["text"], *_SYNONYMS["severity"]}
_EMPTY_VALUES = {"", "none", "n/a", "na", "null", "no", "false", "no concerns", "nothing", "-"}
_SEVERITY_BY_WORD: dict[str, Severity] = {
    **dict.fromkeys(("high", "critical", "blocker", "blocking", "severe", "major"), "high"),
    **dict.fromkeys(("", "low", "minor", "note", "info", "none"), "low"),
}
# The start of a concern that is one string, such as "A: high - it leaks" or "[critical] it leaks".
_LABEL = re.compile(
    r"(?:(?P<option>[a-z])\W{1,3})?\W?(?P<severity>high|medium|critical) ?[-–—:)\]](?!\w)",
    re.IGNORECASE,
)


class StatedConcern(BlockModel):
    """A concern as the seat wrote it. It may name several options and several rules."""

    option: object = None
    severity: Annotated[Text, one_of(*SEVERITIES)] = ""
    text: Annotated[Text, string()] = ""
    violates: Text = ""
    # Only the prompt's text offers this, to a seat that has concerns on record.
    repeats: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _resolve_synonyms(cls, fields: dict[str, Any]) -> dict[str, Any]:
        resolved = dict(fields)
        for name, synonyms in _SYNONYMS.items():
            values = [fields[key] for key in synonyms if to_text(fields.get(key))]
            resolved[name] = values[0] if values else ""
        return resolved

    @classmethod
    def shape_for(cls, options: Mapping[str, str], rules: Sequence[str]) -> Shape:
        shapes = {"option": one_of(*options, example="ID")}
        if rules:
            example = "name of a broken policy or constraint, or none"
            shapes["violates"] = one_of("none", *rules, example=example)
        return cls.build_shape(**shapes)

    def expand(
        self, vote: str, options: Mapping[str, str], rules: Sequence[str]
    ) -> list[RaisedConcern]:
        """Return a concern for each option and rule that this one names, or none if it is empty."""
        severity_word = normalize_value(self.severity)
        # An unknown word for the severity must not turn a risk into a note.
        severity = _SEVERITY_BY_WORD.get(severity_word, "medium")
        broken_rules = _find_broken_rules(self.violates, rules)
        is_note = severity == "low" and not broken_rules
        # A small model may echo the example's "low|medium|high".
        is_copied_example = "|" in severity_word
        if normalize_value(self.text) in _EMPTY_VALUES and (is_note or is_copied_example):
            return []
        named_ids = {find_option_id(value, options) for value in to_list(self.option)}
        targets = [id for id in options if id in named_ids]
        if not targets:
            # A risk with no clear target counts against every option, so that no veto is missed.
            targets = [vote] if is_note and vote in options else list(options)
        return [
            self.convert_to(
                RaisedConcern,
                option=option,
                severity=severity,
                text=self.text or "No reason was given.",
                violates=rule,
                repeats=self.repeats or None,
            )
            for option in targets
            for rule in broken_rules or [None]
        ]


def resolve_concerns(
    stated: Sequence[StatedConcern], vote: str, options: Mapping[str, str], rules: Sequence[str]
) -> tuple[RaisedConcern, ...]:
    """Match concerns to options and rules, keeping the most serious if there are too many."""
    expanded = [concern.expand(vote, options, rules) for concern in stated]
    groups = [group for group in expanded if group]
    groups.sort(key=lambda group: _seriousness(group[0]), reverse=True)
    return tuple(concern for group in groups[:_MAX_CONCERNS] for concern in group)


def _seriousness(concern: RaisedConcern) -> tuple[bool, int]:
    return concern.violates is not None, GRADES.index(concern.severity)


def _find_broken_rules(violates: str, rules: Sequence[str]) -> Sequence[str | None]:
    """Find each rule named in text such as "pii, and hashing". Text that names none is kept."""
    if normalize_value(violates) in _EMPTY_VALUES:
        return []
    phrase = _pad_words(violates)
    exact = [rule for rule in rules if _pad_words(rule) == phrase]
    mentioned = [rule for rule in rules if _pad_words(rule) in phrase]
    return exact or mentioned or [violates]


def _pad_words(text: str) -> str:
    """Put one space on each side of every word, so that `in` matches only whole words."""
    words = re.findall(r"\w+", normalize_name(text))
    return f" {' '.join(words)} "


def _flatten(value: object, option: object = None, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Yield each concern's fields, whether they are listed, keyed by option or nested under one."""
    if depth == _MAX_NESTING or not isinstance(value, list | dict):
        yield _parse_labelled_text(value, option)
    elif isinstance(value, list):
        for item in value:
            yield from _flatten(item, option, depth + 1)
    elif "concerns" in value:
        yield from _flatten(value["concerns"], value.get("option", option), depth + 1)
    elif value.keys() & _CONCERN_KEYS:
        yield {"option": option, **value}
    else:
        for key, item in value.items():
            yield from _flatten(item, key, depth + 1)


def _parse_labelled_text(value: object, option: object) -> dict[str, Any]:
    label = _LABEL.match(to_text(value))
    if label is None:
        return {"option": option, "text": value}
    return {"option": label["option"] or option, "text": value, "severity": label["severity"]}


ConcernList = Annotated[list[StatedConcern], BeforeValidator(lambda value: list(_flatten(value)))]
