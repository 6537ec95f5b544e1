"""Resolve the trigger and action presets in an algorithm's `escalation` list."""

import re
from dataclasses import dataclass
from typing import Any

from roundtable_tui.config.algorithms.layer import Layer
from roundtable_tui.config.algorithms.schema import EscalationEntry
from roundtable_tui.consensus.algorithm import normalize_name

_COUNTED_TRIGGER = re.compile(r"([1-9][0-9]?) unresolved in (?:a )?row")


@dataclass(frozen=True)
class Escalation:
    """One `escalation` entry, with its presets looked up."""

    # The preset concern row that the trigger adjusts. None if it limits unresolved rounds instead.
    row_name: str | None
    # The exchanges that the row allows, or else the number of unresolved rounds allowed.
    limit: int
    # The action's parameters: `then`, and for some actions `answered_by`.
    action: dict[str, Any]
    # False if the entry names no action, so that `action` is the trigger's default.
    is_action_explicit: bool
    # A `then` that this action replaces in every concern row.
    replaces: str | None
    location: str


def resolve_escalations(layer: Layer) -> list[Escalation]:
    entries = layer.definition.escalation
    return [_resolve_entry(layer, index, entry) for index, entry in enumerate(entries)]


def _resolve_entry(layer: Layer, index: int, entry: EscalationEntry) -> Escalation:
    trigger_keys = ("escalation", index, "trigger")
    action_keys = ("escalation", index, "action")
    if counted := _COUNTED_TRIGGER.fullmatch(normalize_name(entry.trigger)):
        trigger = layer.find_preset("triggers", "N_unresolved_in_row", trigger_keys)
        base = int(counted[1])
    else:
        trigger = layer.find_preset("triggers", entry.trigger, trigger_keys)
        base = trigger.get("base", 0)
    timeout = trigger.get("timeout", 1) if entry.timeout is None else entry.timeout
    escalation = Escalation(
        row_name=trigger.get("row"),
        limit=base + timeout,
        action=layer.find_preset("actions", entry.action or trigger["then"], action_keys),
        is_action_explicit=bool(entry.action),
        replaces=trigger.get("replaces"),
        location=layer.locate(("escalation", index)),
    )
    if escalation.row_name is None:
        if escalation.limit == 0:
            raise layer.error_at(trigger_keys, "put a number for N, as in '3_unresolved_in_row'.")
        if escalation.action["then"] == "halt":
            message = f"'{entry.trigger}' has no winner to halt. Use escalate, defer or moderate."
            raise layer.error_at(action_keys, message)
    return escalation
