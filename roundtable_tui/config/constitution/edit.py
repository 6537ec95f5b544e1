"""Save an algorithm or panels into a constitution, keeping the rest of the file as it is."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from roundtable_tui.config.algorithms.load import built_in_files, check_roster, installed_files
from roundtable_tui.config.constitution.load import (
    ALGORITHM_KEYS,
    PANELS_KEYS,
    ROOT_KEY,
    Constitution,
    ConstitutionFile,
    Panel,
    constitution_from_document,
)
from roundtable_tui.config.constitution.seating import Agent
from roundtable_tui.config.yaml.edit import (
    UnsafeEditError,
    YamlEditor,
    format_inline,
    indent_lines,
    set_value,
)
from roundtable_tui.consensus.algorithm import find_name
from roundtable_tui.errors import InputError

if TYPE_CHECKING:
    from roundtable_tui.config.yaml.layout import Entry


def save_algorithm(constitution: Constitution, name: str) -> None:
    """Set the constitution's algorithm. `name` is a name or a path, as the user typed it."""
    set_value(constitution.path, ALGORITHM_KEYS, _make_reference(name, constitution.path.parent))


def save_panels(constitution: Constitution, panels: Mapping[str, Panel]) -> None:
    """Rewrite only the seats and panels that differ. No comment is lost."""
    path = constitution.path
    if not panels:
        raise InputError("A table needs a seat. Add one first.")
    editor = YamlEditor(path)
    loaded_text = constitution.document.text if constitution.document else ""
    if editor.original.text != loaded_text:
        raise InputError(f"{path} was changed meanwhile, and is left as it is. Open it again.")
    if not editor.is_utf8:
        # Names and personas are written unescaped, and another encoding may not hold them.
        raise _cannot_edit_error(path)
    try:
        _edit_panels(editor, constitution.charter.panels, panels)
        document = editor.reparse()
        document.validate(ConstitutionFile)
    except (UnsafeEditError, InputError):
        raise _cannot_edit_error(path) from None
    # Errors from here on are about the new panels, not the layout, so the user sees them as is.
    edited = constitution_from_document(document, constitution.folder)
    if edited.charter != constitution.charter.model_copy(update={"panels": dict(panels)}):
        raise _cannot_edit_error(path)
    check_roster(edited.algorithm(), panels)
    editor.save()


def _cannot_edit_error(path: Path) -> InputError:
    return InputError(
        f"The panels cannot be set safely in {path}, so it is left as it is. "
        "Edit it by hand, or save it as indented YAML in UTF-8."
    )


def _edit_panels(editor: YamlEditor, old: Mapping[str, Panel], new: Mapping[str, Panel]) -> None:
    charter = editor.find_entry([ROOT_KEY])
    section = editor.find_entry(PANELS_KEYS)
    if charter is None:
        editor.append_to_root([f"{ROOT_KEY}:", *indent_lines(_format_panels(new))])
    elif section is None:
        editor.append_child(charter, _format_panels(new))
    elif not section.is_block:
        editor.replace_entry(section, _format_panels(new))
    else:
        editor.update_children(
            section,
            old=list(old),
            new=list(new),
            format_item=lambda name: _format_panel(name, new[name]),
            on_kept=lambda entry, name: _edit_panel(editor, entry, name, old[name], new[name]),
        )


def _edit_panel(editor: YamlEditor, entry: Entry, name: str, old: Panel, new: Panel) -> None:
    if new == old:
        return
    agents = entry.find_child("agents")
    if agents and agents.is_block and new.agents:
        editor.update_children(agents, old.agents, new.agents, _format_agent)
    else:
        editor.replace_entry(entry, _format_panel(name, new))


def _format_panels(panels: Mapping[str, Panel]) -> list[str]:
    lines = ["panels:"]
    for name, panel in panels.items():
        lines += indent_lines(_format_panel(name, panel))
    return lines


def _format_panel(name: str, panel: Panel) -> list[str]:
    body = []
    if panel.description:
        body.append(f"description: {format_inline(panel.description)}")
    if panel.agents:
        body.append("agents:")
    for agent in panel.agents:
        body += indent_lines(_format_agent(agent))
    return [f"{format_inline(name)}:", *indent_lines(body)]


def _format_agent(agent: Agent | str) -> list[str]:
    data = agent if isinstance(agent, str) else agent.model_dump(exclude_none=True)
    return [f"- {format_inline(data)}"]


def _make_reference(name: str, folder: Path) -> str:
    """Return how a constitution in `folder` should refer to the algorithm that the user typed."""
    if known_name := find_name(name, built_in_files() | installed_files()):
        return known_name
    path = Path(os.path.normpath(Path(name).expanduser().absolute()))
    if path.is_relative_to(folder):
        return f"./{path.relative_to(folder).as_posix()}"
    return str(path)
