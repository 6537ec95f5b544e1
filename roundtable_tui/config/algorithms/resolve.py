"""Lays definitions over one another, ancestors first, and resolves their presets."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, cast, get_args

from roundtable_tui.config.algorithms.schema import (
    MAX_ENTRIES,
    OBJECTS,
    TRIGGER_WITH_COUNT,
    AlgorithmFile,
    Definition,
    EscalationEntry,
    RowEntry,
    presets,
)
from roundtable_tui.config.yaml.document import Document, Keys
from roundtable_tui.config.yaml.parse import normalize_key
from roundtable_tui.consensus.algorithm import (
    Agreement,
    Algorithm,
    ConcernRule,
    ProjectLevel,
    Reaction,
    WithinPanel,
    find_name,
    normalize_name,
)
from roundtable_tui.consensus.facts import SEVERITIES, Policy
from roundtable_tui.errors import InputError, suggest_name

_ANY_PANEL = ("any", "any_panel", "all_panels")
_TIER = re.compile(r"tier ?([1-9][0-9]?)")
_DEFAULT_RULE = "collaborative_resolution"


@dataclass(frozen=True)
class Layer:
    """One definition, and where it was written."""

    definition: Definition
    document: Document
    at: tuple[str | int, ...]
    built_in: bool = False

    def place(self, *keys: str | int) -> str:
        return self.document.place((*self.at, *keys))

    def error(self, keys: Keys, message: str) -> InputError:
        return self.document.error((*self.at, *keys), message)

    def preset(self, section: str, name: str, keys: Keys) -> Any:
        known = presets()[section]
        if found := find_name(name, known):
            return known[found]
        if keys[-1] == "rule" and self.document.get((*self.at, *keys)) is None:
            keys = (*keys[:-1], "rule_name")
        names = [each.replace("N_", "3_") for each in known]
        raise self.error(keys, f"unknown {keys[-1]} '{name}'. {suggest_name(name, names)}")


@dataclass
class _Slot:
    """A row on its way. One from a preset has a name, by which a trigger finds it."""

    name: str
    values: dict[str, Any]
    place: str

    def breadth(self) -> int:
        """Rows for named panels are tried before rows for constraints, and the rest last."""
        return 0 if self.values.get("panels") else 1 if self.values.get("violates") else 2


@dataclass
class _Section:
    """A section's parameters: those of its rule, under those that were set directly."""

    of_rule: dict[str, Any] = field(default_factory=dict)
    direct: dict[str, Any] = field(default_factory=dict)

    def use_rule(self, values: dict[str, Any]) -> None:
        self.of_rule = values
        self.direct = {key: value for key, value in self.direct.items() if key not in values}


def resolve(layers: list[Layer], name: str, text: str) -> Algorithm:
    resolver = _Resolver()
    # The first ancestor starts from the collaborative row, unless it lists rows of its own.
    sections = [e.definition.cross_domain for e in layers if e.document is layers[0].document]
    if not any(section and "concerns" in section.model_fields_set for section in sections):
        resolver.slots = _rule_slots(presets()["cross_domain"][_DEFAULT_RULE], "")
    for layer in layers:
        resolver.apply(layer)
    return resolver.algorithm(name, text)


def _preset_slot(name: str, changes: dict[str, Any], place: str) -> _Slot:
    return _Slot(
        name, _row_values(RowEntry.model_validate(presets()["rows"][name] | changes)), place
    )


def _rule_slots(rule: dict[str, Any], place: str) -> list[_Slot]:
    return [_preset_slot(name, changes, place) for name, changes in rule.items()]


def _row_values(entry: RowEntry) -> dict[str, Any]:
    panels = [entry.panels] if isinstance(entry.panels, str) else entry.panels
    anyone = any(find_name(panel, _ANY_PANEL) for panel in panels)
    return dict(entry) | {"panels": [] if anyone else panels}


class _Resolver:
    def __init__(self) -> None:
        self.slots: list[_Slot] = []
        self._sections = {"within_panel": _Section(), "project_level": _Section()}
        self._about: dict[str, Any] = {}
        self._prose: dict[str, str] = {}
        self._weights: dict[str, float] = {}
        self._tiers: list[list[str]] = []
        self._policies: dict[str, Policy] = {}
        self._agreement: dict[Agreement, Reaction] = {}
        self._places: dict[str, str] = {}
        self._phrases = {
            normalize_name(phrase): reaction
            for reaction, phrases in presets()["phrases"].items()
            for phrase in (reaction, f"action_{reaction}", *phrases)
        }

    def apply(self, layer: Layer) -> None:
        written = layer.definition
        if written.name or written.extends:
            self._about, self._prose = {}, {}
        about = {"version": written.version, "description": written.description}
        about["description"] = about["description"].strip() or written.created_for
        self._about |= {key: value for key, value in about.items() if value}
        for key in ("within_panel", "cross_domain", "project_level"):
            if (section := getattr(written, key)) and section.logic:
                self._prose[key] = section.logic
        self._use_rules(layer)
        self._use_presets_for_rows(layer)
        self._use_parameters(layer)
        self._use_rows(layer)
        self._use_conditions(layer)
        self._use_panels(layer)
        self._use_policies(layer)

    def algorithm(self, name: str, text: str) -> Algorithm:
        within, project = (each.of_rule | each.direct for each in self._sections.values())
        return Algorithm(
            name=name,
            within_panel=WithinPanel(**within),
            project_level=ProjectLevel(**project),
            weights=self._weights,
            rows=tuple(row for slot in self.slots if (row := self._row(slot))),
            policies=tuple(self._policies.values()),
            prose=self._prose,
            places=self._places,
            text=text,
            agreement=self._agreement,
            **self._about,
        )

    def _row(self, slot: _Slot) -> ConcernRule | None:
        panels: list[str] = []
        for name in slot.values["panels"]:
            if not (tier := _TIER.fullmatch(normalize_name(name))):
                panels.append(name)
            elif int(tier[1]) <= len(self._tiers):
                panels += self._tiers[int(tier[1]) - 1]
            elif not self._tiers or not slot.name:
                raise InputError(f"{slot.place}: there is no {name}. List it in 'panel_priority'.")
        if slot.values["panels"] and not panels:
            return None
        return ConcernRule.model_validate(slot.values | {"panels": panels})

    def _name_panel(self, layer: Layer, name: str | None, *keys: str | int) -> None:
        if name and not layer.built_in and not _TIER.fullmatch(normalize_name(name)):
            self._places.setdefault(name, layer.place(*keys))

    def _use_rules(self, layer: Layer) -> None:
        for key, section in self._sections.items():
            if (written := getattr(layer.definition, key)) and written.rule:
                section.use_rule(layer.preset(key, written.rule, (key, "rule")))

    def _use_parameters(self, layer: Layer) -> None:
        for key, section in self._sections.items():
            if written := getattr(layer.definition, key):
                given = written.model_fields_set - {"rule", "logic"}
                section.direct |= {name: getattr(written, name) for name in given}
        if project := layer.definition.project_level:
            self._name_panel(layer, project.lead, "project_level", "lead")

    def _use_presets_for_rows(self, layer: Layer) -> None:
        """A rule replaces the inherited presets. A trigger tunes its row in place, or adds it."""
        fresh: list[_Slot] = []
        if (section := layer.definition.cross_domain) and section.rule:
            rule = layer.preset("cross_domain", section.rule, ("cross_domain", "rule"))
            fresh = _rule_slots(rule, layer.place("cross_domain"))
            self.slots = [slot for slot in self.slots if slot.name not in presets()["rows"]]
        added: list[_Slot] = []
        limits: list[tuple[int, str]] = []
        replacements: dict[str, str] = {}
        for index, entry in enumerate(layer.definition.escalation):
            trigger, allowed, action = _escalation(layer, index, entry)
            if "replaces" in trigger:
                replacements[trigger["replaces"]] = action["then"]
            if "row" not in trigger:
                limits.append((allowed, action["then"]))
                continue
            slot = next(
                (s for s in (*added, *fresh, *self.slots) if s.name == trigger["row"]), None
            )
            if slot is None:
                slot = _preset_slot(trigger["row"], {}, layer.place("escalation", index))
                slot.values["then"] = trigger["then"]
                added.append(slot)
            slot.values |= {"exchanges": allowed} | (action if entry.action else {})
        added.sort(key=lambda slot: list(presets()["rows"]).index(slot.name))
        self._insert(sorted(added + fresh, key=_Slot.breadth))
        for slot in self.slots:
            slot.values["then"] = replacements.get(slot.values["then"], slot.values["then"])
        self._use_limits(limits)

    def _insert(self, slots: list[_Slot]) -> None:
        # A preset's row for everyone must not hide an inherited veto, so it goes after those.
        narrow = [slot for slot in slots if slot.breadth() < 2]
        at = next((i for i, s in enumerate(self.slots) if s.breadth() == 2), len(self.slots))
        self.slots = narrow + self.slots[:at] + slots[len(narrow) :] + self.slots[at:]

    def _use_limits(self, limits: Iterable[tuple[int, str]]) -> None:
        direct = self._sections["project_level"].direct
        # The earliest limit is the one that is met, so it is applied last.
        for rounds, then in sorted(limits, reverse=True):
            if then == "moderate":
                direct["moderate_from"] = rounds
            else:
                otherwise = "escalate" if then == "escalate" else "defer"
                direct |= {"unresolved_rounds": rounds, "otherwise": otherwise}

    def _use_rows(self, layer: Layer) -> None:
        section = layer.definition.cross_domain
        slots = []
        for index, entry in enumerate(section.concerns if section else []):
            keys = ("cross_domain", "concerns", index)
            values = _row_values(entry)
            if entry.required and not values["panels"]:
                raise layer.error((*keys, "required"), "'required' needs panels in 'from'.")
            if SEVERITIES.index(entry.up_to) < SEVERITIES.index(entry.severity):
                raise layer.error((*keys, "up_to"), "'up_to' is below 'severity'. Raise it.")
            for position, panel in enumerate(values["panels"]):
                self._name_panel(layer, panel, *keys, "from", position)
            self._name_panel(layer, entry.answered_by, *keys, "answered_by")
            slots.append(_Slot("", values, layer.place(*keys)))
        self.slots = slots + self.slots

    def _use_conditions(self, layer: Layer) -> None:
        """The `if_…` and `action_…` keys."""
        extras = layer.definition.model_extra or {}
        if len(extras) > MAX_ENTRIES:
            raise layer.error((), f"more than {MAX_ENTRIES} keys. Remove some.")
        actions = [f"action_{reaction}" for reaction in presets()["phrases"]]
        for key, text in extras.items():
            if action := find_name(key, actions):
                self._phrases[normalize_name(str(text))] = action.removeprefix("action_")
            elif not OBJECTS.fullmatch(key):
                known = [*AlgorithmFile.model_fields, *actions, "if_security_objects"]
                if normalize_key(key).startswith("if") and "obj" in normalize_key(key):
                    known = [re.sub(r"_[^_]*$", "_objects", key.lower())]
                raise layer.error((key,), f"unknown key '{key}'. {suggest_name(key, known)}")
        for key in get_args(Agreement):
            if text := getattr(layer.definition, key):
                self._agreement[key] = self._reaction(layer, key, text)
        for key, text in extras.items():
            if (found := OBJECTS.fullmatch(key)) and text is not None:
                self._use_objection(layer, key, found[1], self._reaction(layer, key, str(text)))
        # Whatever their order in the file: named panels first, and the gravest of those.
        gravity = ["halt", "escalate", "discuss", "document"]
        first = [slot for slot in self.slots if slot.values.get("preempts")]
        first.sort(key=lambda s: (s.breadth(), gravity.index(s.values["then"]), s.name))
        self.slots = first + [slot for slot in self.slots if not slot.values.get("preempts")]

    def _reaction(self, layer: Layer, key: str, text: str) -> Reaction:
        if reaction := self._phrases.get(normalize_name(text)):
            return cast(Reaction, reaction)
        known = [phrase for phrase in self._phrases if not phrase.startswith("action ")]
        raise layer.error((key,), f"unknown action '{text}'. {suggest_name(text, known)}")

    def _use_objection(self, layer: Layer, key: str, panel: str, reaction: str) -> None:
        panels = [] if find_name(panel, _ANY_PANEL) else [panel.lower()]
        values = {
            "panels": panels,
            "exchanges": 0,
            "then": "document" if reaction == "consensus" else reaction,
            "required": bool(panels) and reaction in ("halt", "escalate"),
            "preempts": True,
        }
        name = f"if {normalize_name(panel)} objects"
        self.slots = [slot for slot in self.slots if slot.name != name]
        self.slots.insert(0, _Slot(name, values, layer.place(key)))
        self._name_panel(layer, panels[0] if panels else None, key)

    def _use_panels(self, layer: Layer) -> None:
        weights, priority = layer.definition.weight_panel, layer.definition.panel_priority
        for panel, weight in weights.items():
            if (first := find_name(panel, weights)) != panel:
                raise layer.error(("weight_panel", panel), f"'{panel}' repeats '{first}'.")
            self._weights[find_name(panel, self._weights) or panel] = weight
            self._name_panel(layer, panel, "weight_panel", panel)
        listed = [[each] if isinstance(each, str) else each for each in priority]
        for index, tier in enumerate(listed):
            for position, panel in enumerate(tier):
                self._name_panel(layer, panel, "panel_priority", index, position)
        flat = [each for each in priority if isinstance(each, str)]
        if len(flat) < len(priority):
            self._tiers = listed
        elif flat:
            self._tiers = [flat[start : start + 2] for start in range(0, len(flat), 2)]

    def _use_policies(self, layer: Layer) -> None:
        seen: set[str] = set()
        for index, entry in enumerate(layer.definition.policies):
            if normalize_name(entry.id) in seen:
                raise layer.error(("policies", index), f"two policies are named '{entry.id}'.")
            seen.add(normalize_name(entry.id))
            self._policies[normalize_name(entry.id)] = entry
            for panel in entry.panels():
                key = "policies" if layer.document.get((*layer.at, "policies")) else "policy"
                self._name_panel(layer, panel, key, index, "trigger")


def _escalation(
    layer: Layer, index: int, entry: EscalationEntry
) -> tuple[dict[str, Any], int, dict[str, Any]]:
    """The trigger's preset, the exchanges or rounds that it allows, and the action's preset."""
    keys = ("escalation", index)
    counted = TRIGGER_WITH_COUNT.fullmatch(normalize_name(entry.trigger).replace(" ", "_"))
    name = "N_unresolved_in_row" if counted else entry.trigger
    trigger = layer.preset("triggers", name, (*keys, "trigger"))
    timeout = trigger.get("timeout", 1) if entry.timeout is None else entry.timeout
    allowed = (int(counted[1]) if counted else trigger.get("base", 0)) + timeout
    action = layer.preset("actions", entry.action or trigger["then"], (*keys, "action"))
    if "row" not in trigger and not allowed:
        raise layer.error((*keys, "trigger"), "put a number for N, as in '3_unresolved_in_row'.")
    if "row" not in trigger and action["then"] == "halt":
        message = f"'{entry.trigger}' has no winner to halt. Use escalate, defer or moderate."
        raise layer.error((*keys, "action"), message)
    return trigger, allowed, action
