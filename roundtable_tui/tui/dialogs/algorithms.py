"""The algorithm picker: what each would make of the topic, and how it works."""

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
from roundtable_tui.config.yaml.document import create_file
from roundtable_tui.consensus.algorithm import Algorithm, find_name
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.reports.text.comparison import compare_with_algorithm
from roundtable_tui.session.state import Session
from roundtable_tui.text import one_line
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.questions import AskText
from roundtable_tui.tui.dialogs.rows import DrawnChoices
from roundtable_tui.tui.drawing import algorithms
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

_VIEWS = {
    "Rules": algorithms.render_rules,
    "Tree": algorithms.render_tree,
    "YAML": algorithms.render_source,
}
_RESULT = "What if"


class AlgorithmPicker(Dialog[tuple[str, Algorithm]]):
    """Gives an algorithm with its key. The key of one that is opened here is its file."""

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
        Binding("right", "turn(1)", "view", key_display="←→", priority=True),
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", "more", key_display="pgdn", priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("e", "own", "edit a copy"),
        Binding("o", "load", "open"),
        make_binding("close", "close"),
    ]

    def __init__(self, session: Session, algorithms: Mapping[str, Algorithm], start: str) -> None:
        super().__init__("Algorithm", classes="-tall")
        self._session = session
        self._algorithms = dict(algorithms)
        topic = session.topic
        self._topic = topic if topic and session.facts(topic).signals() else None
        self._views = [_RESULT] * bool(self._topic) + list(_VIEWS)
        self._view = 0
        self._compare()
        self._rows = DrawnChoices(self._draw_rows, list(algorithms).index(start), share=0.3)
        self._tabs = Sheet(self._draw_tabs, id="tabs")
        self._page = Sheet(self._draw_view, id="view")
        if self._topic:
            self.set_titles(
                f"Algorithm · {one_line(self._topic.question, 200)}", "no model is called"
            )

    def body(self) -> ComposeResult:
        yield from (self._rows, self._tabs, self._page)

    def on_resize(self) -> None:
        self._rows.repaint()

    @property
    def _chosen(self) -> tuple[str, Algorithm]:
        return list(self._algorithms.items())[self._rows.highlighted or 0]

    def _compare(self) -> None:
        known = self._algorithms.items() if self._topic else ()
        self._results = {key: compare_with_algorithm(self._session, each) for key, each in known}

    def _draw_rows(self, width: int) -> list[Line]:
        rows: list[Line] = []
        for key, algorithm in self._algorithms.items():
            mark = "● " if algorithm == self._session.algorithm else "  "
            name = fit_line(((mark, "primary"), (algorithm.name, "")), 30)
            about = truncate_line(((one_line(algorithm.description), "muted"),), width - 31)
            if self._topic:
                about = algorithms.render_comparison_row(
                    self._results[key], self._topic, width - 31
                )
            rows.append((*name, (" ", ""), *about))
        return rows

    def _draw_tabs(self, width: int) -> list[Line]:
        algorithm = self._chosen[1]
        tabs = tuple(
            (f" {name} ", "primary reverse bold" if index == self._view else "muted")
            for index, name in enumerate(self._views)
        )
        note = " ● in force" if algorithm == self._session.algorithm else ""
        if missing := missing_panels(algorithm, self._session.table.panels):
            note = f" would seat {one_line(', '.join(missing), 30)}"
        about = truncate_rows(render_paragraph(one_line(algorithm.description), width), 2, width)
        bar = justify_line(tabs, ((note, "primary"),), width, ("─", "border"))
        return [bar, *about, *[BLANK] * (self.app.size.height > 30)]

    def _draw_view(self, width: int) -> list[Line]:
        key, algorithm = self._chosen
        if draw := _VIEWS.get(self._views[self._view]):
            return draw(algorithm, width)
        return algorithms.render_comparison(self._results[key], width)

    def on_option_list_option_highlighted(self) -> None:
        self.action_turn(0)

    def on_option_list_option_selected(self) -> None:
        self.dismiss(self._chosen)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._tabs and event.y == 0:
            under = [index for index, name in enumerate(self._views) for _ in f" {name} "]
            if event.x < len(under):
                self.action_turn(under[event.x] - self._view)

    def action_turn(self, by: int) -> None:
        self._view = (self._view + by) % len(self._views)
        self._tabs.repaint()
        self._page.repaint()
        self._page.scroll_home(animate=False)

    def action_page(self, by: int) -> None:
        self._page.scroll_relative(y=by * (self._page.size.height - 1), animate=False)

    def action_own(self) -> None:
        text = "Write a copy to this file. Edit it in your editor, then load it again with O."
        offered = f"my_{self._chosen[1].name.replace(' ', '_')}.yaml"
        self.app.push_screen(AskText("Your own algorithm", text, offered), self._write)

    def action_load(self) -> None:
        key = self._chosen[0]
        offered = key if Path(key).suffix else ""
        self.app.push_screen(AskText("Open an algorithm", "Which file?", offered), self._load)

    def _write(self, typed: str | None) -> None:
        if not typed:
            return
        try:
            path = _copy(self._chosen[1], typed)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error")
        else:
            self.app.notify(f"Wrote {path}. After editing it, press O or use /algorithm {path}")
            self._load(str(path))

    def _load(self, typed: str | None) -> None:
        if not typed:
            return
        try:
            self._algorithms[typed] = load_algorithm(typed)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error", timeout=10)
        else:
            self._compare()
            self._rows.repaint(list(self._algorithms).index(typed))


def _copy(algorithm: Algorithm, typed: str) -> Path:
    """The algorithm's own text, named after its new file."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111
    path = path if path.suffix in CONFIG_SUFFIXES else Path(f"{path}.yaml")
    if find_name(path.stem, built_in_files() | installed_files()):
        raise InputError(f"'{path.stem}' is the name of another algorithm. Choose a new one.")
    name = rf"(?m)^( *name: *)[\"']?{re.escape(algorithm.name)}[\"']?(?= *(#|$))"
    own = json.dumps(path.stem, ensure_ascii=False)
    create_file(path, re.sub(name, lambda found: found[1] + own, algorithm.text, count=1))
    return path
