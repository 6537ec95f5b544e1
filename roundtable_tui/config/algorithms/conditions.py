"""Resolve an algorithm's `if_…` and `action_…` keys into reactions."""

import re
from dataclasses import dataclass
from typing import cast, get_args

from roundtable_tui.config.algorithms.layer import Layer
from roundtable_tui.config.algorithms.schema import MAX_ENTRIES, AlgorithmFile, load_presets
from roundtable_tui.config.yaml.parse import normalize_key
from roundtable_tui.consensus.algorithm import Agreement, Reaction, find_name, normalize_name
from roundtable_tui.errors import InputError, suggest_name

_OBJECTION_KEY = re.compile(r"if[ _-](.+?)(?:[ _-]panel)?[ _-]objects", re.IGNORECASE)


@dataclass(frozen=True)
class Objection:
    """An `if_PANEL_objects` key."""

    key: str
    panel: str
    reaction: Reaction


class ConditionResolver:
    """Translates phrases such as "flag for discussion" into reactions.

    A key such as `action_halt: stop the line` defines a new phrase, which later layers inherit.
    """

    def __init__(self) -> None:
        self._reaction_by_phrase: dict[str, str] = {
            normalize_name(phrase): reaction
            for reaction, phrases in load_presets()["phrases"].items()
            for phrase in (reaction, f"action_{reaction}", *phrases)
        }

    def define_phrases(self, layer: Layer) -> None:
        """Record the layer's `action_…` keys, and reject any key that is unknown."""
        extra_keys = layer.definition.model_extra or {}
        if len(extra_keys) > MAX_ENTRIES:
            raise layer.error_at((), f"more than {MAX_ENTRIES} keys. Remove some.")
        action_keys = [f"action_{reaction}" for reaction in load_presets()["phrases"]]
        for key, phrase in extra_keys.items():
            if action_key := find_name(key, action_keys):
                reaction = action_key.removeprefix("action_")
                self._reaction_by_phrase[normalize_name(str(phrase))] = reaction
            elif not _OBJECTION_KEY.fullmatch(key):
                raise _unknown_key_error(layer, key, action_keys)

    def resolve_agreement(self, layer: Layer) -> dict[Agreement, Reaction]:
        """Resolve `if_all_panels_agree` and the other keys about how far the panels agree."""
        reactions = {}
        for key in get_args(Agreement):
            if phrase := getattr(layer.definition, key):
                reactions[key] = self._find_reaction(layer, key, phrase)
        return reactions

    def resolve_objections(self, layer: Layer) -> list[Objection]:
        objections = []
        for key, phrase in (layer.definition.model_extra or {}).items():
            match = _OBJECTION_KEY.fullmatch(key)
            if match and phrase is not None:
                reaction = self._find_reaction(layer, key, str(phrase))
                objections.append(Objection(key, match[1], reaction))
        return objections

    def _find_reaction(self, layer: Layer, key: str, phrase: str) -> Reaction:
        if reaction := self._reaction_by_phrase.get(normalize_name(phrase)):
            return cast(Reaction, reaction)
        choices = [known for known in self._reaction_by_phrase if not known.startswith("action ")]
        raise layer.error_at((key,), f"unknown action '{phrase}'. {suggest_name(phrase, choices)}")


def _unknown_key_error(layer: Layer, key: str, action_keys: list[str]) -> InputError:
    normalized = normalize_key(key)
    if normalized.startswith("if") and "obj" in normalized:
        # This is a misspelt `if_PANEL_objects`, so keep the user's panel in the suggestion.
        choices = [re.sub(r"_[^_]*$", "_objects", key.lower())]
    else:
        choices = [*AlgorithmFile.model_fields, *action_keys, "if_security_objects"]
    return layer.error_at((key,), f"unknown key '{key}'. {suggest_name(key, choices)}")
