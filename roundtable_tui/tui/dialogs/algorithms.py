"""The algorithm picker: what each algorithm would decide on this topic, and how it works."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from roundtable_tui.config.algorithms.load import (
    CONFIG_SUFFIXES,
    built_in_files,
    installed_files,
    load_algorithm,
)
from roundtable_tui.config.files import create_file
from roundtable_tui.consensus.algorithm import Algorithm, find_name
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.reports.text.comparison import Comparison, compare_with_algorithm
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.questions import AskText
from roundtable_tui.tui.dialogs.rows import DrawnChoices
from roundtable_tui.tui.drawing.algorithms import (
    render_comparison,
    render_comparison_row,
    render_rules,
    render_source,
    render_tree,
)
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    render_paragraph,
    truncate_line,
    truncate_rows,
)
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import Sheet

_WHAT_IF_TAB = "What if"
_ALGORITHM_TABS = {"Rules": render_rules, "Tree": render_tree, "YAML": render_source}
_NAME_WIDTH = 30
# A shorter screen has no row to spare under the description.
_MIN_HEIGHT_FOR_GAP = 31


def topic_with_ballots(session: Session) -> Topic | None:
    """Return the review or the current topic, if it has ballots for another algorithm to judge."""
    topic = session.review_topic or session.topic
    if topic and any(session.facts(part).signals() for part in topic.parts_or_whole):
        return topic
    return None


class AlgorithmPicker(Dialog[tuple[str, Algorithm]]):
    """Returns the chosen key and algorithm. For a file that is opened here, the key is its path."""

    HELP = (
        "Each row is what that algorithm would make of the ballots on record; no model is called, "
        "and ● marks the one in force. Left and Right change the view, and Page Up and Page Down "
        "scroll it. E writes a file of your own to edit, and O loads a file."
    )
    DEFAULT_CSS = """
    AlgorithmPicker #tabs { margin-top: 1; }
    AlgorithmPicker #view { height: 1fr; }
    """
    BINDINGS = [
        Binding("right", "switch_tab(1)", "view", key_display="←→", priority=True),
        Binding("left", "switch_tab(-1)", show=False, priority=True),
        Binding("pagedown", "scroll_page(1)", "more", key_display="pgdn", priority=True),
        Binding("pageup", "scroll_page(-1)", show=False, priority=True),
        Binding("e", "copy_to_file", "edit a copy"),
        Binding("o", "open_file", "open"),
        make_binding("close", "close"),
    ]

    def __init__(
        self, session: Session, algorithms: Mapping[str, Algorithm], initial_key: str
    ) -> None:
        super().__init__("Algorithm", classes="-tall")
        self._session = session
        self._algorithms = dict(algorithms)
        self._topic = topic_with_ballots(session)
        self._comparisons = self._compare_algorithms()
        self._tab_names = list(_ALGORITHM_TABS)
        self._tab_index = 0
        if self._topic:
            self._tab_names.insert(0, _WHAT_IF_TAB)
            question = one_line(self._topic.question, 200)
            count = pluralize(len(algorithms), "algorithm")
            self.set_titles(f"Algorithm · {question}", f"{count} · no model is called")
        self._rows = DrawnChoices(self._draw_rows, list(algorithms).index(initial_key), share=0.3)
        self._tabs = Sheet(self._draw_tabs, id="tabs")
        self._page = Sheet(self._draw_page, id="view")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._tabs
        yield self._page

    def on_resize(self) -> None:
        self._rows.repaint()

    @property
    def _highlighted_key(self) -> str:
        return list(self._algorithms)[self._rows.highlighted or 0]

    @property
    def _highlighted_algorithm(self) -> Algorithm:
        return self._algorithms[self._highlighted_key]

    def _compare_algorithms(self) -> dict[str, Comparison]:
        if self._topic is None:
            return {}
        return {
            key: compare_with_algorithm(self._session, algorithm, self._topic)
            for key, algorithm in self._algorithms.items()
        }

    def _draw_rows(self, width: int) -> list[Line]:
        summary_width = width - _NAME_WIDTH - 1
        rows: list[Line] = []
        for key, algorithm in self._algorithms.items():
            mark = "● " if algorithm == self._session.algorithm else "  "
            name = fit_line(((mark, "primary"), (algorithm.name, "")), _NAME_WIDTH)
            if self._topic:
                summary = render_comparison_row(self._comparisons[key], self._topic, summary_width)
            else:
                description = one_line(algorithm.description)
                summary = truncate_line(((description, "muted"),), summary_width)
            rows.append((*name, (" ", ""), *summary))
        return rows

    def _draw_tabs(self, width: int) -> list[Line]:
        tabs = []
        for index, name in enumerate(self._tab_names):
            ink = "primary reverse bold" if index == self._tab_index else "muted"
            tabs.append((f" {name} ", ink))
        status = ((self._describe_status(), "primary"),)
        description = render_paragraph(one_line(self._highlighted_algorithm.description), width)
        lines = [justify_line(tuple(tabs), status, width, ("─", "border"))]
        lines += truncate_rows(description, 2, width)
        if self.app.size.height >= _MIN_HEIGHT_FOR_GAP:
            lines.append(BLANK)
        return lines

    def _describe_status(self) -> str:
        algorithm = self._highlighted_algorithm
        if missing := missing_panels(algorithm, self._session.table.panels):
            return f" would seat {one_line(', '.join(missing), 30)}"
        if algorithm == self._session.algorithm:
            return " ● in force"
        return ""

    def _draw_page(self, width: int) -> list[Line]:
        tab = self._tab_names[self._tab_index]
        if tab == _WHAT_IF_TAB:
            return render_comparison(self._comparisons[self._highlighted_key], width)
        return _ALGORITHM_TABS[tab](self._highlighted_algorithm, width)

    def _show_tab(self, index: int) -> None:
        self._tab_index = index
        self._tabs.repaint()
        self._page.repaint()
        self._page.scroll_home(animate=False)

    def on_option_list_option_highlighted(self) -> None:
        self._show_tab(self._tab_index)

    def on_option_list_option_selected(self) -> None:
        self.dismiss((self._highlighted_key, self._highlighted_algorithm))

    def on_click(self, event: events.Click) -> None:
        if event.widget is not self._tabs or event.y != 0:
            return
        right_edge = 0
        for index, name in enumerate(self._tab_names):
            right_edge += len(f" {name} ")
            if event.x < right_edge:
                self._show_tab(index)
                return

    def action_switch_tab(self, offset: int) -> None:
        self._show_tab((self._tab_index + offset) % len(self._tab_names))

    def action_scroll_page(self, pages: int) -> None:
        self._page.scroll_relative(y=pages * (self._page.size.height - 1), animate=False)

    def action_copy_to_file(self) -> None:
        text = "Write a copy to this file. Edit it in your editor, then load it again with O."
        file_name = f"my_{self._highlighted_algorithm.name.replace(' ', '_')}.yaml"
        self.app.push_screen(AskText("Your own algorithm", text, file_name), self._copy_and_load)

    def action_open_file(self) -> None:
        key = self._highlighted_key
        file_name = key if Path(key).suffix else ""
        question = AskText("Open an algorithm", "Which file?", file_name)
        self.app.push_screen(question, self._load_file)

    def _copy_and_load(self, file_name: str | None) -> None:
        if not file_name:
            return
        try:
            path = _write_copy(self._highlighted_algorithm, file_name)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error")
        else:
            self.app.notify(f"Wrote {path}. After editing it, press O or use /algorithm {path}")
            self._load_file(str(path))

    def _load_file(self, file_name: str | None) -> None:
        if not file_name:
            return
        try:
            self._algorithms[file_name] = load_algorithm(file_name)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error", timeout=10)
        else:
            self._comparisons = self._compare_algorithms()
            self._rows.repaint(list(self._algorithms).index(file_name))


def _write_copy(algorithm: Algorithm, file_name: str) -> Path:
    """Write the algorithm's source text to a new file, renaming it after that file."""
    # Path.expanduser would raise for an unknown user.
    path = Path(os.path.expanduser(file_name))  # noqa: PTH111
    if path.suffix not in CONFIG_SUFFIXES:
        path = Path(f"{path}.yaml")
    if find_name(path.stem, built_in_files() | installed_files()):
        raise InputError(f"'{path.stem}' is the name of another algorithm. Choose a new one.")
    name_line = rf"(?m)^( *name: *)[\"']?{re.escape(algorithm.name)}[\"']?(?= *(#|$))"
    # A JSON string is also a quoted YAML string.
    new_name = json.dumps(path.stem, ensure_ascii=False)
    create_file(path, re.sub(name_line, lambda match: match[1] + new_name, algorithm.text, count=1))
    return path
