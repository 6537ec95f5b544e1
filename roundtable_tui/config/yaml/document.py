"""The one reader, and editor, of the YAML and JSON files that people write."""

import codecs
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from roundtable_tui.config.files import create_file as create_file
from roundtable_tui.config.files import write_file as write_file
from roundtable_tui.config.yaml.parse import Node, normalize_key, parse
from roundtable_tui.config.yaml.validate import Fitting
from roundtable_tui.errors import InputError
from roundtable_tui.text import clean, one_line

MAX_BYTES = 1_000_000

Keys = Sequence[str | int]
_Model = TypeVar("_Model", bound=BaseModel)
# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKED = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")


@dataclass(frozen=True)
class Document:
    """A parsed file. A path of keys into it matches in any letter case."""

    name: str
    text: str
    _root: Node

    @property
    def data(self) -> Any:
        """Plain dicts, lists and scalars, with keys as they were typed. An empty file is `{}`."""
        return self._root.plain()

    def get(self, at: Keys) -> Any:
        """The data under these keys, or None."""
        return self._find(at).plain()

    def validate(self, model: type[_Model], at: Keys = ()) -> _Model:
        """The part under these keys as a model. A missing part reads as an empty one."""
        node, fitting = self._find(at), Fitting(self.name)
        try:
            return model.model_validate(fitting.fit(node, model))
        except ValidationError as error:
            raise fitting.refusal(node, error) from None

    def place(self, at: Keys) -> str:
        """`file:line` of these keys, or of the last of them that exists."""
        return f"{self.name}:{self._find(at).line}"

    def error(self, at: Keys, message: str) -> InputError:
        return InputError(f"{self.place(at)}: {one_line(clean(message), 1000)}")

    def _find(self, at: Keys) -> Node:
        node = self._root
        for key in at:
            node = node.child(key) or Node(None, node.line)
        return node


def read_document(path: Path) -> Document:
    return parse_document(read_limited_bytes(path), str(path))


def parse_document(text: str | bytes, name: str) -> Document:
    """`name` stands for the file in errors. Bytes are decoded as those of a file would be."""
    name = clean(name)
    if len(text) > MAX_BYTES:
        raise InputError(f"{name}: larger than 1 MB, the limit for such a file. Shorten it.")
    if isinstance(text, bytes):
        text = _decode(text, name)[0]
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    # Text that was pasted from a web page or a chat brings no-break spaces and a code fence.
    text = text.replace("\xa0", " ")
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```\w* *$", "", text)
    return Document(name, clean(text), parse(text, name))


def read_limited_bytes(path: Path) -> bytes:
    """No more of the file than it takes to see that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(clean(f"{path}: cannot be read ({cause}). Check the path.")) from None


def _decode(raw: bytes, name: str) -> tuple[str, str]:
    """The text, with its byte-order mark if it has one, and its encoding."""
    encodings = [e for e in _MARKED if raw.startswith(codecs.encode("\ufeff", e))][:1]
    if not encodings and b"\0" in raw[:2]:
        encodings = ["utf-16-le" if raw[0] else "utf-16-be"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, encoding
    raise InputError(f"{name}:1: this is not a text file. Save it as UTF-8.")


def set_value(path: Path, keys: Sequence[str], value: str | float | bool | None) -> None:
    """Sets one scalar. Comments, layout, encoding and line endings stay as they are."""
    raw = read_limited_bytes(path) if path.exists() else b""
    before = parse_document(raw, str(path))
    name = ".".join(keys)
    if isinstance(before.get(keys), dict | list) and before.get(keys):
        raise before.error(
            keys, f"'{name}' is written out here and would be lost. Edit it by hand."
        )
    text, encoding = _decode(raw, str(path))
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    try:
        edited = _edit(re.sub(r"\r\n?", "\n", text.removeprefix(mark)), keys, value)
        sound = parse_document(edited, before.name).data == _with(before.data, keys, value)
    except (yaml.YAMLError, InputError):
        sound = False
    if not sound:
        raise before.error(keys, f"'{name}' cannot be set safely in this layout. Edit it by hand.")
    write_file(path, (mark + edited.replace("\n", newline)).encode(encoding))


def _with(data: Any, keys: Sequence[str], value: Any) -> Any:
    """What the data must be after the edit."""
    if not keys:
        return value
    data = data if isinstance(data, dict) else {}
    key = next((key for key in data if normalize_key(key) == normalize_key(keys[0])), keys[0])
    return data | {key: _with(data.get(key), keys[1:], value)}


def _edit(text: str, keys: Sequence[str], value: Any) -> str:
    text += "" if text.endswith("\n") or not text else "\n"
    # Tabs become spaces one for one, so that JSON parses and every offset still holds.
    node = yaml.compose(text.replace("\t", " "), Loader=yaml.SafeLoader)
    key = None
    while keys and isinstance(node, yaml.MappingNode):
        entry = next(
            (e for e in node.value if normalize_key(e[0].value) == normalize_key(keys[0])), None
        )
        if entry is None:
            break
        (key, node), keys = entry, keys[1:]
    is_json = text.lstrip().startswith("{")
    if keys and isinstance(node, yaml.MappingNode) and node.flow_style:
        at, comma = text.index("{", node.start_mark.index) + 1, ", " if node.value else ""
        return text[:at] + json.dumps(_with({}, keys, value))[1:-1] + comma + text[at:]
    if key is None or node is None:
        return text + _block(keys, value, node.start_mark.column if node and node.value else 0)
    start, end = node.start_mark.index, node.end_mark.index
    below = text.index("\n", key.end_mark.index) + 1
    if keys and isinstance(node, yaml.MappingNode):
        return text[:below] + _block(keys, value, node.value[0][0].start_mark.column) + text[below:]
    if keys and start == end:
        return text[:below] + _block(keys, value, key.start_mark.column + 2) + text[below:]
    if keys and node.tag != "tag:yaml.org,2002:null":
        raise InputError("a value stands where a section should")
    typed = json.dumps(_with({}, keys, value)) if keys or is_json else _typed(value)
    end = start + len(text[start:end].rstrip())
    return text[:start] + (" " if start == end else "") + typed + text[end:]


def _block(keys: Sequence[str], value: Any, indent: int) -> str:
    lines = [f"{' ' * (indent + 2 * depth)}{_typed(key)}:" for depth, key in enumerate(keys)]
    return "\n".join(lines) + f" {_typed(value)}\n"


def _typed(value: Any) -> str:
    """The value as YAML, in ASCII so that any encoding can hold it."""
    return yaml.safe_dump([value], default_flow_style=True, width=MAX_BYTES).strip()[1:-1]
