"""The seats editor, which changes the constitution's panels and saves them."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding

from roundtable_tui.config.constitution.edit import save_panels
from roundtable_tui.config.constitution.load import Constitution
from roundtable_tui.config.constitution.roster import Roster
from roundtable_tui.config.constitution.seating import Agent, persona_briefs
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.errors import RoundtableError
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.questions import AskWhich
from roundtable_tui.tui.dialogs.rows import DrawnChoices
from roundtable_tui.tui.dialogs.seat_form import SeatForm
from roundtable_tui.tui.drawing.lines import Line, fit_line, shorten_name, truncate_line
from roundtable_tui.tui.drawing.marks import render_heading

# The form's fields, in order.
_SEAT_FIELDS = ("model", "persona", "name", "panel")
_NEW_PANEL_FIELDS = ("panel", "model", "persona", "name")


class _Entry(NamedTuple):
    """A row of the list: one of a panel's seats, or with no agent the panel's heading."""

    panel: str
    agent: Agent | None


class SeatsEditor(Dialog[bool]):
    """Returns True once it has saved."""

    HELP = (
        "Enter changes a seat, or renames a panel. A adds a seat, P a panel, and D removes either. "
        "Nothing is written until S saves. What is dimmed is a default."
    )
    CLICK_CLOSES = False
    BINDINGS = [
        Binding("a", "add_seat", "add seat"),
        Binding("p", "add_panel", "add panel"),
        Binding("d,delete", "remove", "remove"),
        Binding("s", "save", "save"),
    ]

    def __init__(self, constitution: Constitution, settings: Settings, engine: Engine) -> None:
        super().__init__("Seats")
        self._constitution = constitution
        self._engine = engine
        self._roster = Roster(constitution, settings)
        # A note on each model that was found on this machine, by seat reference.
        self._found_models: dict[str, str] = {}
        self._rows = DrawnChoices(self._draw_rows, start=1, share=0.78)
        self._read_roster()

    def body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self.run_worker(self._find_models())

    def on_resize(self) -> None:
        self._rows.repaint()

    async def _find_models(self) -> None:
        offers = await self._engine.discover_models()
        self._found_models = {offer.seat: offer.detail for offer in offers}
        # The user may have opened a seat's form while the search was running.
        if isinstance(self.app.screen, SeatForm):
            self.app.screen.show_suggestions()

    def _read_roster(self) -> None:
        self._seats = {seat.name: seat for seat in self._roster.seats()}
        self._entries: list[_Entry] = []
        for panel, agents in self._roster.panels.items():
            self._entries.append(_Entry(panel, None))
            self._entries += [_Entry(panel, agent) for agent in agents]
        seat_count = pluralize(len(self._seats), "seat")
        model_count = pluralize(len({seat.model for seat in self._seats.values()}), "model")
        subtitle = "not saved yet" if self._roster.is_changed else self._constitution.path.name
        self.set_titles(f"Seats · {seat_count}, {model_count}", subtitle)

    def _show_changes(self, highlight_seat: str | None = None) -> None:
        """Redraw the list, with the cursor on the named seat or else where it was."""
        self._read_roster()
        for index, entry in enumerate(self._entries):
            if entry.agent and entry.agent.name == highlight_seat:
                self._rows.repaint(index)
                return
        self._rows.repaint(min(self._rows.highlighted or 0, len(self._entries) - 1))

    def _draw_rows(self, width: int) -> list[Line]:
        rows = []
        for panel, agent in self._entries:
            if agent is None:
                seat_count = pluralize(len(self._roster.panels[panel]), "seat")
                rows.append(render_heading(one_line(panel), seat_count, width))
            else:
                rows.append(self._draw_seat(agent, width))
        return rows

    def _draw_seat(self, agent: Agent, width: int) -> Line:
        seat = self._seats[one_line(agent.name or "")]
        name_width = width // 4
        model_width = width * 3 // 8
        # A value that the constitution leaves to its default is dimmed.
        model_ink = "" if agent.model else "muted"
        persona_ink = "" if agent.persona else "muted"
        name = f"  {shorten_name(seat.name, name_width - 2)}"
        model = f" {shorten_name(seat.model, model_width - 1)}"
        line = (
            *fit_line(((name, "bold"),), name_width),
            *fit_line(((model, model_ink),), model_width),
            (f" {one_line(agent.persona or seat.persona)}", persona_ink),
        )
        return truncate_line(line, width)

    @property
    def _highlighted_entry(self) -> _Entry:
        return self._entries[self._rows.highlighted or 0]

    def _suggest_values(self, field: str) -> Mapping[str, str]:
        if field == "model":
            in_use = [seat.model for seat in self._seats.values() if seat.model != Roster.NO_MODEL]
            return self._found_models | dict.fromkeys(in_use, "at this table")
        if field == "panel":
            panels = self._roster.panels
            return {name: pluralize(len(agents), "seat") for name, agents in panels.items()}
        if field == "persona":
            return persona_briefs()
        return {}

    def _open_seat_form(self, title: str, entry: _Entry, fields: tuple[str, ...]) -> None:
        """Edit the entry's seat, or add one to the entry's panel if it has none."""
        known = {"panel": entry.panel}
        if entry.agent:
            known |= entry.agent.model_dump(exclude_none=True)
        values = {field: known.get(field, "") for field in fields}
        apply = partial(self._put_seat, entry.agent)
        self.app.push_screen(SeatForm(title, values, self._suggest_values, apply))

    def _put_seat(self, replaced: Agent | None, values: dict[str, str]) -> None:
        panel = values.pop("panel")
        agent = Agent(**{field: value or None for field, value in values.items()})
        name = self._roster.put_seat(panel, agent, replaced)
        self._show_changes(highlight_seat=name)

    def _rename_panel(self, panel: str, values: dict[str, str]) -> None:
        self._roster.rename_panel(panel, values["panel"])
        self._show_changes()

    def on_option_list_option_selected(self) -> None:
        entry = self._highlighted_entry
        if entry.agent:
            self._open_seat_form(f"Seat · {entry.agent.name}", entry, _SEAT_FIELDS)
        else:
            rename = partial(self._rename_panel, entry.panel)
            form = SeatForm("Rename the panel", {"panel": entry.panel}, lambda _: {}, rename)
            self.app.push_screen(form)

    def action_add_seat(self) -> None:
        self._open_seat_form("New seat", _Entry(self._highlighted_entry.panel, None), _SEAT_FIELDS)

    def action_add_panel(self) -> None:
        self._open_seat_form("New panel, and its first seat", _Entry("", None), _NEW_PANEL_FIELDS)

    def action_remove(self) -> None:
        entry = self._highlighted_entry
        try:
            self._roster.remove(entry.panel, entry.agent)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error")
        self._show_changes()

    def action_save(self) -> None:
        if not self._roster.is_changed:
            self.dismiss(None)
            return
        try:
            save_panels(self._constitution, self._roster.to_panels())
        except RoundtableError as error:
            self.app.notify(str(error), severity="error", timeout=10)
        else:
            self.dismiss(True)

    def action_close(self) -> None:
        if self._roster.is_changed:
            answers = {"save": "Save them", "discard": "Discard them"}
            question = AskWhich("Seats", "There are changes.", answers)
            self.app.push_screen(question, self._save_or_discard)
        else:
            super().action_close()

    def _save_or_discard(self, answer: str | None) -> None:
        if answer == "save":
            self.action_save()
        elif answer == "discard":
            self.dismiss(None)
