"""Reads a tree the way that its model means it, and words what the model then refuses."""

from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from roundtable_tui.config.yaml.parse import Node, normalize_key
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import one_line

_WANTED = {
    "model_type": "expected keys with values, as in 'key: value'",
    "dict_type": "expected keys with values, as in 'key: value'",
    "list_type": "expected a list, as in [a, b]",
    "tuple_type": "expected a list, as in [a, b]",
    "string_type": "expected text",
    "int_parsing": "expected a whole number",
    "float_parsing": "expected a number, as in 1.5",
    "bool_parsing": "expected true or false",
}


def _members(annotation: Any) -> list[Any]:
    """The types that an annotation allows."""
    if get_origin(annotation) is Annotated:
        return _members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [member for part in get_args(annotation) for member in _members(part)]
    return [annotation]


def _first(members: list[Any], *kinds: type) -> Any:
    for member in members:
        base = get_origin(member) or member
        if isinstance(base, type) and issubclass(base, kinds) and base is not str:
            return member
    return None


def spellings(name: str, field: FieldInfo) -> list[str]:
    """The keys by which a file may give a field, the usual one first."""
    alias = field.validation_alias
    if isinstance(alias, AliasChoices):
        return [choice for choice in alias.choices if isinstance(choice, str)]
    return [alias if isinstance(alias, str) else name]


class Fitting:
    """One tree on its way into one model."""

    def __init__(self, name: str) -> None:
        self._name = name
        # The keys or values that each node could have had, for "did you mean".
        self._known: dict[Node, list[str]] = {}

    def fit(self, node: Node, annotation: Any) -> Any:
        """The node's data, with keys and enumerated values spelt as the model spells them."""
        members = _members(annotation)
        mapping = _first(members, BaseModel, Mapping)
        sequence = _first(members, Sequence, set, frozenset)
        value = node.value
        if value is None and NoneType not in members and (mapping or sequence):
            value = {} if mapping else []
        if mapping and (isinstance(value, dict) or (value == [] and not sequence)):
            return self._mapping(node, value or {}, mapping)
        if sequence and (isinstance(value, list) or value == {}):
            item = (get_args(sequence) or (Any,))[0]
            return [self.fit(child, item) for child in value]
        if value is None or isinstance(value, dict | list) or Any in members:
            return node.plain()
        return self._scalar(node, members)

    def _scalar(self, node: Node, members: list[Any]) -> Any:
        choices = [c for m in members if get_origin(m) is Literal for c in get_args(m)]
        self._known[node] = [str(choice) for choice in choices]
        for choice in choices:
            if normalize_key(str(choice)) == normalize_key(node.text):
                return choice
        kind = type(node.value)
        return node.value if kind in members or (kind is int and float in members) else node.text

    def _mapping(self, node: Node, entries: dict[str, Node], mapping: Any) -> dict[str, Any]:
        if not (isinstance(mapping, type) and issubclass(mapping, BaseModel)):
            item = (get_args(mapping) or (Any, Any))[1]
            return {key: self.fit(child, item) for key, child in entries.items()}
        fields = {
            spelling: (spellings(name, field)[0], field)
            for name, field in mapping.model_fields.items()
            for spelling in spellings(name, field)
        }
        self._known[node] = list(fields)
        folded = {normalize_key(spelling): found for spelling, found in fields.items()}
        data: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key, child in entries.items():
            if normalize_key(key) not in folded:
                data[key] = child.plain()
                continue
            name, field = folded[normalize_key(key)]
            if name in lines:
                raise InputError(
                    f"{self._name}:{child.line}: duplicate key '{key}' (line {lines[name]}). "
                    "Keep one."
                )
            lines[name] = child.line
            nullable = NoneType in _members(field.annotation)
            if child.value is not None or nullable or field.is_required():
                data[name] = self.fit(child, field.annotation)
        return data

    def refusal(self, root: Node, error: ValidationError) -> InputError:
        """The most telling of the model's complaints, with its line."""
        located = [(details, *_trail(root, details)) for details in error.errors()[:200]]
        # A misspelt key explains a missing one, and a union's deepest complaint is the real one.
        details, nodes, key = min(
            located, key=lambda each: (each[0]["type"] != "extra_forbidden", -len(each[1]))
        )
        return InputError(f"{self._name}:{nodes[-1].line}: {self._words(details, nodes, key)}")

    def _words(self, details: ErrorDetails, nodes: list[Node], key: str) -> str:
        kind, node = details["type"], nodes[-1]
        if kind == "extra_forbidden":
            key = one_line(str(details["loc"][-1]), 80)
            known = self._known.get(nodes[-2], []) if len(nodes) > 1 else []
            return f"unknown key '{key}'. {suggest_name(key, known) if known else 'Remove it.'}"
        if kind == "missing":
            return f"'{details['loc'][-1]}' is missing. Add it."
        typed = one_line(node.text, 80)
        if kind == "literal_error" and self._known.get(node):
            return f"unknown {key or 'value'} '{typed}'. {suggest_name(typed, self._known[node])}"
        message = _WANTED.get(kind, details["msg"]).removeprefix("Value error, ")
        if kind != "value_error":
            message = message.replace("Input should be", "expected")
            message += f", not '{typed}'." if typed else "."
        return one_line(f"{key}: {message}" if key else message, 1000)


def _trail(root: Node, details: ErrorDetails) -> tuple[list[Node], str]:
    """The nodes along an error's path, and the last key. A union adds steps that are no keys."""
    nodes, key = [root], ""
    for step in details["loc"]:
        if child := nodes[-1].child(step):
            nodes.append(child)
            key = step if isinstance(step, str) else key
    return nodes, key
