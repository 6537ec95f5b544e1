"""Writes an algorithm or panels into a constitution, and keeps the rest of the file."""

import os
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml

from roundtable_tui.config.algorithms.load import built_in_files, check_roster, installed_files
from roundtable_tui.config.constitution.load import (
    Constitution,
    ConstitutionFile,
    Panel,
    constitution_from_document,
)
from roundtable_tui.config.constitution.seating import Agent
from roundtable_tui.config.yaml.document import (
    MAX_BYTES,
    parse_document,
    read_limited_bytes,
    set_value,
    write_file,
)
from roundtable_tui.config.yaml.parse import normalize_key
from roundtable_tui.consensus.algorithm import find_name
from roundtable_tui.errors import InputError

_Entry = tuple[yaml.Node, yaml.Node]


def save_algorithm(constitution: Constitution, name: str) -> None:
    """`name` is an algorithm's name or file, as it was typed."""
    reference = _reference(name, constitution.path.parent)
    set_value(constitution.path, ("constitution", "consensus_algorithm"), reference)


def save_panels(constitution: Constitution, panels: Mapping[str, Panel]) -> None:
    """Rewrites only the seats and panels that differ. No comment is lost."""
    path = constitution.path
    if not panels:
        raise InputError("A table needs a seat. Add one first.")
    raw = read_limited_bytes(path) if path.exists() else b""
    before = parse_document(raw, str(path))
    if before.text != (constitution.document.text if constitution.document else ""):
        raise InputError(f"{path} was changed meanwhile, and is left as it is. Open it again.")
    try:
        text = raw.decode()
        draft = _Draft(text.removeprefix("\ufeff").replace("\r\n", "\n"))
        draft.set_panels(constitution.charter.panels, panels)
        edited = draft.text()
        after = parse_document(edited, str(path))
        after.validate(ConstitutionFile)
    except (UnicodeDecodeError, yaml.YAMLError, InputError):
        raise _refusal(path) from None
    amended = constitution_from_document(after, constitution.folder)
    if amended.charter != constitution.charter.model_copy(update={"panels": dict(panels)}):
        raise _refusal(path)
    check_roster(amended.algorithm(), panels)
    edited = "\ufeff" * text.startswith("\ufeff") + edited
    write_file(path, (edited.replace("\n", "\r\n") if "\r\n" in text else edited).encode())


def _refusal(path: Path) -> InputError:
    return InputError(
        f"The panels cannot be set safely in {path}, so it is left as it is. "
        "Edit it by hand, or save it as indented YAML in UTF-8."
    )


class _Draft:
    """The file's lines. An edit changes what stands at a line's number, so the numbers hold."""

    def __init__(self, text: str) -> None:
        self._lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n") if text] or [""]
        self._root = yaml.compose(text, Loader=yaml.SafeLoader)
        bare = list(text)
        for token in yaml.scan(text, Loader=yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken):
                for at in range(token.start_mark.index, token.end_mark.index):
                    bare[at] = bare[at] if bare[at].isspace() else "x"
        # With its scalars blotted out, a line's # can only start a comment.
        self._bare = "".join(bare).split("\n")

    def text(self) -> str:
        return "".join(self._lines)

    def set_panels(self, old: Mapping[str, Panel], new: Mapping[str, Panel]) -> None:
        whole = ["panels:", *_indented([row for each in new.items() for row in _panel(*each)], 2)]
        charter = _entry(self._root, "constitution")
        if charter is None:
            self._lines += [f"{row}\n" for row in ("constitution:", *_indented(whole, 2))]
        elif not (section := _entry(charter[1], "panels")):
            first = charter[1].value[0][0] if _is_block(charter[1]) else None
            self._append(charter, _indented(whole, first.start_mark.column if first else 2))
        elif not _is_block(section[1]):
            self._replace(section, _indented(whole, section[0].start_mark.column))
        else:
            entries = section[1].value
            column = entries[0][0].start_mark.column
            for entry, (name, panel) in zip(entries, old.items(), strict=True):
                if name in new and new[name] != panel:
                    self._set_panel(entry, name, panel, new[name])
            rows = [_indented(_panel(*each), column) for each in new.items()]
            self._merge(entries, list(old), list(new), rows)

    def _set_panel(self, entry: _Entry, name: str, old: Panel, new: Panel) -> None:
        agents = _entry(entry[1], "agents")
        if agents and _is_block(agents[1]) and new.agents:
            items = [(item, item) for item in agents[1].value]
            column = self._bare[items[0][0].start_mark.line].find("-")
            rows = [_indented([_agent(agent)], column) for agent in new.agents]
            self._merge(items, old.agents, new.agents, rows)
        else:
            self._replace(entry, _indented(_panel(name, new), entry[0].start_mark.column))

    def _merge(
        self, entries: list[_Entry], old: Sequence[Any], new: Sequence[Any], rows: list[list[str]]
    ) -> None:
        """Turn the entries that hold `old` into `new`, of which each is written as its rows."""
        for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
            if kind == "equal":
                continue
            added = rows[first:last]
            for entry in entries[start:end]:
                self._replace(entry, added.pop(0) if added else [])
            rest = [row for each in added for row in each]
            if end:
                self._append(entries[end - 1], rest)
            else:
                at = entries[0][0].start_mark.line
                self._lines[at] = "".join(f"{row}\n" for row in rest) + self._lines[at]

    def _append(self, entry: _Entry, rows: list[str]) -> None:
        self._lines[self._span(entry)[-1]] += "".join(f"{row}\n" for row in rows)

    def _replace(self, entry: _Entry, rows: list[str]) -> None:
        span, comments = self._span(entry), []
        for at in span:
            if (column := self._bare[at].find("#")) >= 0:
                comments.append(self._lines[at][column:].rstrip())
            self._lines[at] = ""
        if rows and comments and "#" in self._bare[span[0]]:
            rows = [f"{rows[0]}  {comments.pop(0)}", *rows[1:]]
        head = self._bare[span[0]]
        kept = _indented(comments, len(head) - len(head.lstrip()))
        self._lines[span[0]] = "".join(f"{row}\n" for row in (*kept, *rows))

    def _span(self, entry: _Entry) -> range:
        """Its lines, without the comments and blank lines that follow it."""
        first, end = entry[0].start_mark.line, entry[1].end_mark
        last = end.line
        # A block ends where the next thing starts.
        if not self._bare[last][: end.column].strip(" -"):
            last -= 1
        while last > first and not self._bare[last].partition("#")[0].strip():
            last -= 1
        return range(first, max(first, last) + 1)


def _entry(node: yaml.Node | None, key: str) -> _Entry | None:
    entries = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((entry for entry in entries if normalize_key(entry[0].value) == key), None)


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _indented(rows: Sequence[str], columns: int) -> list[str]:
    return [" " * columns + row for row in rows]


def _panel(name: str, panel: Panel) -> list[str]:
    about = [f"description: {_flow(panel.description)}"] if panel.description else []
    agents = ["agents:", *_indented([*map(_agent, panel.agents)], 2)] if panel.agents else []
    return [f"{_flow(name)}:", *_indented([*about, *agents], 2)]


def _agent(agent: Agent | str) -> str:
    return f"- {_flow(agent if isinstance(agent, str) else agent.model_dump(exclude_none=True))}"


def _flow(value: object) -> str:
    return yaml.safe_dump(
        [value], default_flow_style=True, width=MAX_BYTES, allow_unicode=True, sort_keys=False
    ).strip()[1:-1]


def _reference(name: str, folder: Path) -> str:
    """How a constitution in this folder names the algorithm that was typed."""
    if known := find_name(name, built_in_files() | installed_files()):
        return known
    file = Path(os.path.normpath(Path(name).expanduser().absolute()))
    if not file.is_relative_to(folder):
        return str(file)
    return f"./{file.relative_to(folder).as_posix()}"
