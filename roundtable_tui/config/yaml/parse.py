"""YAML or JSON text as a tree that remembers its lines, built within fixed limits."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from roundtable_tui.errors import InputError
from roundtable_tui.text import clean

_MAX_DEPTH = 50
_TOO_DEEP = f"nested more than {_MAX_DEPTH} levels deep. Flatten it."
_MAX_VALUES = 200_000
_MAX_CHARACTERS = 4_000_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool", "null", "map", "seq")}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]{1,30}\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(frozen=True, eq=False)
class Node:
    """A mapping or list of nodes, or a scalar. Under a key, `line` is the line of the key."""

    value: Any
    line: int
    # A scalar as it was typed, so that `1.10` can still be read as text.
    text: str = ""
    # What it comes to with every alias written out.
    values: int = 1
    characters: int = 0
    depth: int = 0

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def child(self, key: str | int) -> "Node | None":
        """The item or entry, whatever the letter case of its key."""
        if isinstance(self.value, list):
            return self.value[key] if isinstance(key, int) and key < len(self.value) else None
        if not isinstance(self.value, dict):
            return None
        entries: dict[str, Node] = self.value
        alike = (
            node for name, node in entries.items() if normalize_key(name) == normalize_key(str(key))
        )
        return entries.get(str(key)) or next(alike, None)


def normalize_key(name: str) -> str:
    """What `key_env`, `Key-Env` and `keyEnv` have in common."""
    return re.sub(r"[\s_-]", "", name).casefold()


def parse(text: str, name: str) -> Node:
    """The tree of one document. Errors start with `name` and the line."""
    text = clean(_json_as_yaml(text))
    try:
        return _Builder(text, name).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text.split("\n"), name) from None
    except yaml.YAMLError:
        raise InputError(f"{name}:1: this is not a text file. Save it as UTF-8.") from None


def _json_as_yaml(text: str) -> str:
    """JSON is YAML, line for line, once its tabs and surrogate pairs are gone."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return _JSON_STRING.sub(
        lambda string: json.dumps(clean(json.loads(string[0])), ensure_ascii=False), text
    ).replace("\t", " ")


def _syntax_error(error: yaml.MarkedYAMLError, lines: list[str], name: str) -> InputError:
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if re.match(r"[ -]*\t", lines[index]):
        return InputError(f"{name}:{index + 1}: a tab cannot indent YAML. Use spaces.")
    if comment := next((n for n, line in enumerate(lines, 1) if line.lstrip()[:2] == "//"), 0):
        return InputError(f"{name}:{comment}: '//' does not start a comment here. Use '#'.")
    # Newer parsers have a limit of their own, which they can meet while looking ahead.
    if "nesting depth" in str(error.problem):
        return InputError(f"{name}:{index + 1}: {_TOO_DEEP}")
    start = error.context_mark.line if error.context_mark else index
    context = f" ({error.context} from line {start + 1})" if start < index else ""
    return InputError(
        f"{name}:{index + 1}: {error.problem}{context}. "
        "Check the indentation and brackets, and quote any text that holds ': '."
    )


def _scalar(event: yaml.ScalarEvent, line: int) -> Node:
    text = clean(event.value)
    value: Any = text
    if not event.style and event.tag != "tag:yaml.org,2002:str":
        if _INTEGER.fullmatch(text):
            value = int(text)
        elif _DECIMAL.fullmatch(text):
            value = float(text)
        else:
            value = _WORDS.get(text.lower(), text)
    return Node(value, line, text, characters=len(text))


class _Builder:
    """Builds from parser events, so that a hostile file is refused before it is all read."""

    def __init__(self, text: str, name: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
        self._name = name
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        roots = (self._node(e, 0) for e in self._events if isinstance(e, yaml.NodeEvent))
        filled = (root for root in roots if root.value is not None)
        first, second = next(filled, Node({}, 1)), next(filled, None)
        if second:
            raise self._error(second.line, "a second document starts here. Remove the '---'.")
        return first

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self._name}:{line}: {message}")

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(line, f"no anchor '&{event.anchor}' is complete above this.")
            return self._anchors[event.anchor]
        if event.tag and event.tag not in _TAGS:
            raise self._error(line, f"the tag '{event.tag}' is not allowed. Quote or remove it.")
        if isinstance(event, yaml.ScalarEvent):
            node = _scalar(event, line)
        else:
            node = self._collection(isinstance(event, yaml.MappingStartEvent), line, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, is_mapping: bool, line: int, depth: int) -> Node:
        children: list[Node] = []
        values, characters, below = 1, 0, 0
        while depth + below <= _MAX_DEPTH:
            event = next(self._events)
            if isinstance(event, yaml.CollectionEndEvent):
                value = self._mapping(children) if is_mapping else children
                return Node(value, line, "", values, characters, below + 1)
            children.append(child := self._node(event, depth))
            values, characters = values + child.values, characters + child.characters
            below = max(below, child.depth)
            if values > _MAX_VALUES or characters > _MAX_CHARACTERS:
                raise self._error(line, "too large once its aliases are expanded. Use fewer.")
        raise self._error(line, _TOO_DEEP)

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        sources: list[dict[str, Node]] = []
        entries: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            name = key.text.strip()
            if not name:
                raise self._error(key.line, "a key must be a name. Quote text that starts with {.")
            if name in entries:
                first = entries[name].line
                raise self._error(key.line, f"duplicate key '{name}' (line {first}). Keep one.")
            if name != "<<":
                entries[name] = replace(node, line=key.line)
                continue
            for source in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(source.value, dict):
                    raise self._error(key.line, "'<<' merges mappings only.")
                sources.append(source.value)
        return {name: node for part in (*reversed(sources), entries) for name, node in part.items()}
